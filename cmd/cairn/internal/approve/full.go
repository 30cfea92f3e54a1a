package approve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// inFull returns an object's plan with nothing left out. It makes the operator's comparison again, from the live spec and
// what AWS holds.
func inFull(cmd *cobra.Command, client *cluster.Client, object *v1alpha1.Resource) (*v1alpha1.Plan, error) {
	plan := object.Status.Plan
	imports := slices.IndexFunc(plan.Changes, func(c v1alpha1.Change) bool { return c.Action == v1alpha1.ActionImport })
	if object.Status.Stack == nil || imports < 0 && (plan.Purpose != v1alpha1.PlanUpdate || !resolve.HasStack(object)) {
		return nil, errors.New("it changes no template; the values that it restores are those of the object's spec")
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	session, err := connect(ctx, object.Status.Stack)
	if err != nil {
		return nil, err
	}
	var deployed templates.Deployed
	if imports < 0 {
		if deployed, err = readStack(ctx, session, object.Status.Stack); err != nil {
			return nil, err
		}
	}
	resolution, err := resolveLive(ctx, client, object, stored.ReadTags(deployed.Tags)[v1alpha1.TagCluster])
	if err != nil {
		return nil, err
	}
	var whole []v1alpha1.Change
	if imports < 0 {
		whole, err = compareWithStack(resolution.Deployment, deployed)
	} else {
		whole, err = compareWithResource(ctx, session, object, resolution.Deployment, plan.Changes[imports])
	}
	if err != nil {
		return nil, err
	}
	for _, doubt := range doubts(resolution) {
		ui.Warnf(cmd.ErrOrStderr(), "%s", doubt)
	}
	return complete(plan, changes.Labelled(whole, nil, resolution)), nil
}

// connect uses the user's own credentials. In another AWS account, the same name could be another resource's.
func connect(ctx context.Context, known *v1alpha1.StackStatus) (*cfn.Session, error) {
	pool, err := cfn.NewPool(ctx, cfn.Options{StackPrefix: stored.StackPrefix})
	if err != nil {
		return nil, err
	}
	session, err := pool.Connect(ctx, cfn.Credentials{}, known.Region)
	if err == nil && session.AccountID() != known.AccountID {
		return nil, fmt.Errorf("your credentials are for the AWS account %s, and the object is in %s", session.AccountID(), known.AccountID)
	}
	return session, err
}

func readStack(ctx context.Context, session *cfn.Session, known *v1alpha1.StackStatus) (templates.Deployed, error) {
	stack, err := session.Refresh(ctx, known.Name)
	if err != nil {
		return templates.Deployed{}, err
	}
	if stack == nil || stack.ID != known.ID {
		return templates.Deployed{}, fmt.Errorf("your credentials for the AWS account %s do not show the stack %s", session.AccountID(), known.ID)
	}
	template, err := session.Template(ctx, stack.ID)
	return templates.Deployed{Template: template, Parameters: stack.Parameters, Tags: stack.Tags}, err
}

// resolveLive returns a resolution that has a deployment. clusterName, which may be empty, serves if the cluster does not tell its own.
func resolveLive(ctx context.Context, client *cluster.Client, object *v1alpha1.Resource, clusterName string) (*resolve.Resolution, error) {
	snapshot, err := client.List(ctx, object.Namespace)
	if err != nil {
		return nil, err
	}
	world := snapshot.World(ctx)
	world.UseGuards(object.Namespace)
	resolution, err := resolve.NewPreviewer(world, cmp.Or(cluster.NameIn(world.All()), world.ClusterName(), clusterName)).Resolve(object)
	switch err = cmp.Or(world.Err(), err); {
	case err != nil:
		return nil, err
	case world.Denied(v1alpha1.KindBlueprint) && resolution.Deployment == nil:
		return nil, errors.New(cluster.NeedsBlueprints)
	case resolution.Deployment == nil:
		return nil, fmt.Errorf("its spec cannot be rendered: %v", resolution.Obstacles.Summary())
	}
	return resolution, nil
}

func compareWithStack(deployment *templates.Deployment, deployed templates.Deployed) ([]v1alpha1.Change, error) {
	deployment, err := deployment.ForAdoption(stored.ReadRecord(deployed.Parameters).Adoption)
	if err != nil {
		return nil, err
	}
	comparison, err := deployment.Compare(deployed)
	if err != nil {
		return nil, err
	}
	return comparison.Changes, nil
}

// compareWithResource does not read what the operator could not, since the approval is of an import without a read.
func compareWithResource(ctx context.Context, session *cfn.Session, object *v1alpha1.Resource, deployment *templates.Deployment,
	planned v1alpha1.Change) ([]v1alpha1.Change, error) {
	awsType, known := catalog.ByType(deployment.MainType())
	if !known {
		return nil, fmt.Errorf("a %s cannot be imported", object.Kind)
	}
	reimports := object.Status.Plan.Purpose == v1alpha1.PlanReimport || object.Status.Stack.Reimport != nil
	existing := templates.Existing{Identifier: live.Parts(awsType, planned.ID), Own: reimports && object.Spec.Adopt == nil}
	if templates.WasUnread(planned) {
		existing.Unread = planned.Note
	} else {
		resource, err := session.ReadResource(ctx, awsType.Type, planned.ID)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", planned.ID, err)
		}
		existing.Model = resource.Properties
	}
	deployment, err := deployment.ForAdoption(resolve.AdoptionOf(object))
	if err != nil {
		return nil, err
	}
	finding, err := deployment.CheckExisting(existing)
	if err != nil {
		return nil, err
	}
	return []v1alpha1.Change{finding.Change}, nil
}

// doubts says where this user's comparison may differ from the operator's.
func doubts(resolution *resolve.Resolution) []string {
	var all []string
	if account := resolution.Placement.Account; account.Spec == nil {
		all = append(all, "the Account "+account.Name+" may not be read, so its tags and boundary are listed as if they were removed")
	}
	for need, value := range resolution.Values {
		if value.Unknown {
			all = append(all, need.Reference.String()+" was not read, so what uses it is listed whether or not it has changed")
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// complete puts the whole lines in place of those that were cut. What only AWS said stays, and so does each action.
func complete(plan *v1alpha1.Plan, whole []v1alpha1.Change) *v1alpha1.Plan {
	plan = plan.DeepCopy()
	for _, found := range whole {
		i := slices.IndexFunc(plan.Changes, func(have v1alpha1.Change) bool { return have.Resource == found.Resource })
		if i < 0 || !diff.IsCut(plan.Changes[i]) {
			continue
		}
		kept := plan.Changes[i].Properties
		for j, line := range found.Properties {
			if k := slices.IndexFunc(kept, func(have v1alpha1.PropertyChange) bool { return have.Name == line.Name }); k >= 0 {
				found.Properties[j].Replaces = kept[k].Replaces
			}
		}
		fromAWS := slices.DeleteFunc(kept, func(line v1alpha1.PropertyChange) bool {
			return line.Before+line.After != "" || slices.Contains(found.Properties, line)
		})
		plan.Changes[i].Properties = slices.Concat(found.Properties, fromAWS)
	}
	return plan
}

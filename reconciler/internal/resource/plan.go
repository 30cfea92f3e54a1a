package resource

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/templates"
)

// planUpdate asks two sources what an update would replace: Cairn's catalog, and a change set from AWS.
func planUpdate(ctx context.Context, p *pass, aws cloud) (result, error) {
	if p.status.Stack.ChangeSet == "" {
		// The catalog may refuse the update outright, and then no change set is needed.
		if _, err := compareWithStack(ctx, p, aws); err != nil {
			return nil, err
		}
	}
	r := cfn.ChangeSetRequest{Request: request(p, p.deployment.AsDeployed(), "")}
	return awsStep(preview{operation: v1alpha1.OperationUpdate, request: r, then: proposeUpdate, refused: backOff}.advance), nil
}

func proposeUpdate(ctx context.Context, p *pass, aws cloud, set *cfn.ChangeSet) (result, error) {
	comparison, err := compareWithStack(ctx, p, aws)
	if err != nil {
		return nil, err
	}
	comparison.DeferToChangeSet()
	mergeChangeSet(comparison, set)
	propose(p, v1alpha1.PlanUpdate, comparison, false)
	return awsStep(closeChangeSet), nil
}

func compareWithStack(ctx context.Context, p *pass, aws cloud) (*templates.Comparison, error) {
	deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
	if err != nil {
		return nil, err
	}
	rememberDeployed(p, deployed)
	return p.deployment.Compare(deployed)
}

func mergeChangeSet(comparison *templates.Comparison, set *cfn.ChangeSet) {
	recreation := map[string]v1alpha1.Replacement{"Always": v1alpha1.ReplacesAlways, "Conditionally": v1alpha1.ReplacesSometimes}
	followKnockOns(set.Changes, func(found cfn.Change) (stays bool) {
		change := v1alpha1.Change{Resource: found.LogicalID, Type: found.Type, ID: found.PhysicalID, Action: v1alpha1.ActionModify}
		switch {
		case found.Action == "Add":
			change.Action = v1alpha1.ActionAdd
		case found.Action == "Remove":
			change.Action = v1alpha1.ActionRemove
		case found.Replacement == "True":
			change.Action = v1alpha1.ActionReplace
		case found.Replacement == "Conditional", found.Action == "Dynamic":
			change.Action = v1alpha1.ActionMayReplace
		}
		for _, property := range found.Properties {
			change.Properties = append(change.Properties, v1alpha1.PropertyChange{Name: property.Name, Replaces: recreation[property.Recreation]})
		}
		// Cairn's own fingerprint makes one resource look modified in every change set.
		listed := slices.ContainsFunc(comparison.Changes, func(have v1alpha1.Change) bool { return have.Resource == change.Resource })
		if listed || change.Action != v1alpha1.ActionModify || len(change.Properties) > 0 {
			comparison.Merge(change)
		}
		return !slices.ContainsFunc(comparison.Changes, func(have v1alpha1.Change) bool {
			return have.Resource == change.Resource && have.Action != v1alpha1.ActionModify
		})
	})
}

// propose puts a plan in status, and says whether it needs approval.
func propose(p *pass, purpose v1alpha1.PlanPurpose, comparison *templates.Comparison, remakesData bool) {
	if purpose == v1alpha1.PlanUpdate {
		comparison.Advise(p.status.Outputs["id"])
	}
	changes := comparison.Changes
	noteFailedRecall(p, changes)
	for i := range changes {
		if change := &changes[i]; change.Resource == stored.MainResource && p.rendered.MainType() != "" {
			change.ID = cmp.Or(change.ID, p.status.Outputs["id"])
		}
	}
	risk := templates.Risk{Destructive: comparison.Destructive() || remakesData, LosesData: comparison.LosesData() || remakesData}
	risk.Protected = comparison.EndangersProtected()
	risk.Overwritten = comparison.Overwritten()
	if p.facts.MayLockOut() && comparison.MarkLostTrust() {
		risk.Destructive = true
	}
	risk.RenewsPassword = comparison.RenewsPassword()
	offer(p, purpose, diff.Fit(slices.DeleteFunc(slices.Clone(changes), isPlaceholder)))
	p.status.Plan.Automatic = !decide.NeedsApproval(p.facts, risk) && approval.CheckPossible(changes) == nil
}

// offer puts a plan in status. One that is already there keeps its id if it lists the same changes.
func offer(p *pass, purpose v1alpha1.PlanPurpose, changes []v1alpha1.Change) {
	if plan := p.facts.Plan(); plan == nil || plan.Purpose != purpose || !slices.EqualFunc(plan.Changes, changes, sameChange) {
		p.status.Plan = decide.NewPlan(p.facts, purpose, changes)
	}
}

// sameChange passes over the values. The plan's basis fixes them, and an earlier release may have worded them differently.
func sameChange(a, b v1alpha1.Change) bool {
	sameProperties := slices.EqualFunc(a.Properties, b.Properties, func(x, y v1alpha1.PropertyChange) bool {
		return x.Name == y.Name && x.Replaces == y.Replaces
	})
	a.Properties, b.Properties = nil, nil
	return sameProperties && equality.Semantic.DeepEqual(a, b)
}

// deniedReplacements lists what the stack policy stopped an update from replacing, although neither source had said
// that it would be replaced.
func deniedReplacements(p *pass, operation v1alpha1.Operation, failures []cfn.Failure) []v1alpha1.Change {
	current := p.deployment != nil && p.deployment.Fingerprint == operation.Fingerprint
	if operation.Type != v1alpha1.OperationUpdate || !current || decide.PhaseOf(p.facts.Stack) != decide.Usable {
		return nil
	}
	var denied []v1alpha1.Change
	for _, failure := range failures {
		allowed := slices.ContainsFunc(allowedChanges(p), func(c v1alpha1.Change) bool {
			return c.Resource == failure.LogicalID && c.OldResource != ""
		})
		if cfn.DeniedByPolicy(failure.Reason) && failure.LogicalID != "" && !allowed {
			denied = append(denied, v1alpha1.Change{
				Resource: failure.LogicalID, Type: failure.Type, ID: failure.PhysicalID, Action: v1alpha1.ActionReplace,
				Note: whyDenied(p, failure.LogicalID),
			})
		}
	}
	return denied
}

// proposeDenied makes a new plan that includes those replacements.
func proposeDenied(ctx context.Context, p *pass, aws cloud, denied []v1alpha1.Change) error {
	comparison, err := compareWithStack(ctx, p, aws)
	if err != nil {
		return err
	}
	for _, change := range slices.Concat(plannedChanges(p), denied) {
		change.Properties = nil
		comparison.Merge(change)
		if !change.Impossible {
			// A stack policy may also deny an edit that AWS would make in place.
			comparison.Doubt(change.Resource)
		}
	}
	propose(p, v1alpha1.PlanUpdate, comparison, false)
	return nil
}

// plannedChanges are those of the plan that still describes the present, if there is one.
func plannedChanges(p *pass) []v1alpha1.Change {
	if plan := p.facts.Plan(); plan != nil {
		return plan.Changes
	}
	return nil
}

func planRecreate(p *pass) (result, error) {
	offer(p, v1alpha1.PlanRecreate, []v1alpha1.Change{{
		Resource: stored.MainResource, Type: cmp.Or(p.rendered.MainType(), p.id.Kind), Action: v1alpha1.ActionAdd,
		Note: cmp.Or(lostStack(p), "the stack was deleted outside Cairn") + "; the new one " + startOfNewStack(p),
	}})
	return done{}, nil
}

// dropLapsedPlan leaves the plan alone in a pass that did not get far enough to judge it.
func dropLapsedPlan(p *pass) (result, error) {
	judged := p.stackRead && (p.facts.Desired != nil || p.facts.Deleting())
	lapsed := p.facts.Plan() == nil && p.facts.DeletionPlan() == nil
	if judged && p.status.Operation == nil && decide.PhaseOf(p.facts.Stack) != decide.Busy && lapsed {
		p.status.Plan = nil
	}
	return done{}, nil
}

package resource

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/templates"
)

const eventKeyUnprotected = "KeyUnprotected"

// mainType is the AWS type of a catalog kind, and "" for an object that has a template. It needs no rendering.
func mainType(p *pass) string { return mainTypeOf(p.object) }

func mainTypeOf(object *v1alpha1.Resource) string {
	if resolve.IsInstance(object) {
		return ""
	}
	entry, _ := catalog.Find(object.Kind)
	return entry.Type
}

// unprotectedKeyNote names a key that a protected stack refers to, and that could be destroyed with no plan. Protection is
// not passed on to it: the key may be another team's, and whoever edits this object could drop the reference.
func unprotectedKeyNote(p *pass) string {
	if !p.status.Stack.Protected || !p.rendered.HoldsData {
		return ""
	}
	for _, id := range p.dependencies {
		key, _ := p.world.Object(id)
		if key != nil && len(services.Of(mainTypeOf(key)).Protection.Locks) > 0 && resolve.HasStack(key) && !key.Status.Stack.Protected {
			return "this object is protected, but its key " + resolve.NameFrom(id, p.id.Namespace) + " is not, and disabling or " +
				"deleting that makes the data unreadable; set spec.protect to true on the key too"
		}
	}
	return ""
}

// noteProtection gathers what the stack's record does not say, and keeps status.stack.protected.
func noteProtection(p *pass) {
	defaults, awsType := p.account().Defaults, mainType(p)
	holdsData := p.rendered != nil && p.rendered.HoldsData
	// With no template to go by, the plan of a deletion finds out.
	mayHoldData := p.rendered == nil && !p.holdsNoData && (awsType == "" || templates.MayHoldData(awsType))
	p.facts.Protection.Asked = templates.AskedProtect(&p.object.Spec, defaults, awsType, holdsData)
	p.facts.Protection.ByDefault = defaults.Protect && (holdsData || mayHoldData)

	switch phase := decide.PhaseOf(p.facts.Stack); {
	case phase == decide.Busy:
	case p.facts.Owner == decide.Ours && phase != decide.Dead && p.facts.Deployed().Protect.On:
		p.status.Stack.Protected = true
	case !p.facts.Doubtful:
		p.status.Stack.Protected = false
	}
}

// recordProtect changes only the stack's record.
func recordProtect(ctx context.Context, p *pass, aws cloud) (result, error) {
	return rewriteRecord(ctx, p, aws, v1alpha1.OperationProtect, stored.WithProtect(p.facts.Stack.Parameters, p.facts.Protection.Asked))
}

// withFirstProtect fits the record of a stack that is being made. Only an approved update may waive the Account's default,
// and a resource that comes from a protected stack stays protected.
func withFirstProtect(p *pass, first templates.Deployed) templates.Deployed {
	protect, reimport := p.deployment.Protect, p.status.Stack.Reimport
	if protect.Waived || reimport != nil && reimport.Protected {
		protect = stored.Protect{On: true, Approval: p.deployment.Approval}
	}
	if templates.Strengthens(protect, p.inherited) {
		protect = p.inherited
	}
	first.Parameters = stored.WithProtect(first.Parameters, protect)
	return first
}

// inheritProtect looks at every stack that has left the resource to import, so that no detour through another sheds it.
func inheritProtect(p *pass, left []cfn.Leftover) {
	for _, one := range left {
		protect := stored.ReadRecord(one.Parameters).Protect
		if templates.Strengthens(p.inherited, protect) && p.rendered.Names(identifierToImport(p), one.Type, one.PhysicalID) {
			p.inherited = protect
		}
	}
}

// planDeletion lists what the stack holds, and what the object's deletion policy makes of each.
func planDeletion(ctx context.Context, p *pass, aws cloud) (result, error) {
	removals, err := plannedRemovals(ctx, p, aws)
	if err != nil {
		return nil, err
	}
	resources, err := stackResources(ctx, p.facts.Stack.ID, aws)
	if err != nil {
		return nil, err
	}
	var changes []v1alpha1.Change
	holdsData := false
	for _, resource := range resources {
		if resource.Status == "DELETE_COMPLETE" || resource.Status == "DELETE_SKIPPED" {
			continue
		}
		removal, listed := removals[resource.LogicalID]
		if !listed || removal.Type != resource.Type {
			// A transform made it, so Cairn assumes the most to lose.
			removal = templates.Removal{Fate: v1alpha1.FateDeleted, HoldsData: templates.MayHoldData(resource.Type)}
		}
		holdsData = holdsData || removal.HoldsData
		changes = append(changes, v1alpha1.Change{
			Resource: resource.LogicalID, Type: resource.Type, ID: shownID(resource), Action: v1alpha1.ActionRemove,
			OldResource: removal.Fate, Note: removal.Note(mainType(p) != ""),
		})
	}
	p.holdsNoData = !holdsData
	if noteProtection(p); p.facts.Protected() {
		p.status.Plan = decide.NewDeletionPlan(p.facts, changes)
	}
	return done{}, nil
}

func shownID(resource cfn.Resource) string {
	if templates.IDIsCredential(resource.Type) {
		return ""
	}
	return resource.PhysicalID
}

// plannedRemovals are by logical ID, and as they will be once the stack has the object's deletion policy.
func plannedRemovals(ctx context.Context, p *pass, aws cloud) (map[string]templates.Removal, error) {
	deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
	if err != nil {
		return nil, err
	}
	removals, err := templates.RemovalsUnder(decide.DeletionPolicy(p.object), deployed, p.placement.Place)
	byID := map[string]templates.Removal{}
	for _, removal := range removals {
		byID[removal.LogicalID] = removal
	}
	return byID, err
}

// describeDeletion completes "approve a plan to ...". It names first what nothing is kept of.
func describeDeletion(plan *v1alpha1.Plan) string {
	var parts []string
	for _, fate := range []v1alpha1.Fate{v1alpha1.FateDeleted, v1alpha1.FateSnapshotted, v1alpha1.FateRetained} {
		var names []string
		for _, change := range plan.Changes {
			if change.OldResource == fate {
				names = append(names, cmp.Or(change.ID, change.Resource))
			}
		}
		if len(names) > 0 {
			parts = append(parts, printable.Few(names)+" "+fates[fate])
		}
	}
	return strings.Join(slices.Insert(parts, 0, "delete the protected stack"), ", with ")
}

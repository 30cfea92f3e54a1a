package resource

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// start is every pass's first step.
func start(p *pass) (result, error) {
	switch {
	case !p.facts.Deleting():
		return localStep(prepare), nil
	case !slices.Contains(p.object.Finalizers, v1alpha1.Finalizer) || p.memo.released:
		return gone{}, nil
	case p.observes():
		return localStep(letObservedGo), nil
	default:
		return localStep(prepareDeletion), nil
	}
}

// prepare gathers the facts about an object that is not being deleted.
func prepare(p *pass) (result, error) {
	if !p.observes() {
		var err error
		if p.whereabouts, err = findStack(p); err != nil {
			return nil, err
		}
	}
	secrets := newSealer(p.memo, p.turn.mayHash)
	resolution, err := resolve.Resolve(p.world, resolve.Request{
		Object: p.object, Cluster: p.cluster, StackName: p.whereabouts.stackName, Seal: secrets.seal, LastRefusal: &p.memo.refusal,
	})
	if err != nil {
		return nil, err
	}
	p.world.SetDependencies(resolution.Dependencies)
	p.world.Want(resolution.Wanted)
	// An object that is refused or must wait needs no seal, so it costs none.
	if resolution.Deployment != nil && secrets.lacking {
		p.wantsHashing = true
		return postponed{}, nil
	}
	p.resolution, p.input, p.rendered, p.dependencies = resolution, resolution.Input, resolution.Rendered, resolution.Dependencies
	p.blocked = report.Blocked(resolution.Obstacles)
	if p.observes() {
		return localStep(followObserved), nil
	}
	if resolution.Placement == nil {
		return ended{p.blocked}, nil
	}
	place(p, resolution.Placement)
	noteEdit(p)
	if resolution.Revision != "" {
		followRevision(p, resolution.Revision)
	}
	if resolution.Deployment != nil {
		desire(p, resolution.Deployment)
	}
	if err := noteMove(p, resolution.Obstacles); err != nil {
		return nil, err
	}
	rest := inOrder{localStep(checkConsentToAdopt), localStep(noteWarnings), localStep(followSource), localStep(choose)}
	if resolve.HasStack(p.object) {
		return inOrder{kubeStep(addFinalizer), localStep(readStack), rest}, nil
	}
	// With no finalizer yet, an object that AWS has never answered for can be deleted without waiting for AWS.
	return inOrder{localStep(readStack), kubeStep(addFinalizer), rest}, nil
}

// place notes in status where the stack will be. Once there is one, the placement came from there.
func place(p *pass, placement *resolve.Placement) {
	p.placement, p.view = placement, p.world.View(placement)
	if !resolve.HasStack(p.object) {
		p.status.Stack = plannedStack(placement, p.status.Stack)
	}
	if account := placement.Account.Spec; account != nil {
		p.status.Stack.DefaultApproval = account.Defaults.Approval
	}
}

func plannedStack(placement *resolve.Placement, old *v1alpha1.StackStatus) *v1alpha1.StackStatus {
	stack := &v1alpha1.StackStatus{
		Name: placement.StackName, Account: placement.Account.Name, AccountID: placement.AccountID, Region: placement.Region,
	}
	if old != nil && old.Name == stack.Name && old.AccountID == stack.AccountID && old.Region == stack.Region {
		stack.Reimport, stack.ChangeSet = old.Reimport, old.ChangeSet
		stack.RestoredFrom, stack.IgnoredSnapshot = old.RestoredFrom, old.IgnoredSnapshot
	}
	return stack
}

func desire(p *pass, deployment *templates.Deployment) {
	p.deployment, p.asNew = deployment, deployment
	p.facts.Desired = &decide.Desired{
		Record: deployment.Record, Approval: deployment.Approval, Drift: deployment.Drift, HoldsData: deployment.HoldsData,
		Imports: identifierToImport(p) != nil, OutputsWanted: outputsWanted(p),
		MayHaveSnapshots: len(typesToSearch(p)) > 0, HasIAM: len(deployment.Capabilities) > 0,
	}
}

// outputs are the targets that the object asks for, and for an instance those that its Blueprint does.
func (p *pass) outputs() v1alpha1.Outputs {
	return templates.WithOutputs(templates.Input{Object: p.object, Cluster: p.cluster, Blueprint: p.input.Blueprint}).Spec.Outputs
}

// outputsWanted is true if something needs a default output that the stack lacks. Nothing else updates a stack for one.
func outputsWanted(p *pass) bool {
	outputs := p.outputs()
	ownTargets := outputs.Secret != nil || outputs.Service != nil || len(outputs.ConfigMap.Data) > 0
	return len(p.status.Outputs) > 0 && slices.ContainsFunc(p.rendered.Outputs, func(output string) bool {
		_, present := p.status.Outputs[output]
		return !present && (slices.Contains(p.world.Wanted(), output) || ownTargets && p.rendered.Publication.Uses(output))
	})
}

func reportBlocked(p *pass) (result, error) { return ended{p.blocked}, nil }

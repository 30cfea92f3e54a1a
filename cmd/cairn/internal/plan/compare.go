package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// describe fills in the entry of an object that is not refused. Current is nil if the object is new, and previous if
// its stack is.
func (p *planner) describe(e *entry, current *v1alpha1.Resource, previous, next *resolve.Resolution) error {
	e.next = next
	if current != nil && (!current.IsObserved() || current.DeletionTimestamp != nil) {
		noteState(e, current)
	}
	if next.Input.Object.Spec.Suspend {
		e.notef("it is suspended, so nothing changes in AWS until spec.suspend is unset")
	}
	if account := next.Placement.Account; account.Spec == nil {
		p.unknownAccounts[account.Name] = true
		e.unknownAccount = account.Name
	}
	p.noteWaits(e, next)
	p.noteRollout(e, next)
	switch {
	case next.Input.Object.IsObserved():
		describeObserved(e, previous, next)
		return nil
	case next.Deployment == nil:
		// Only an instance that waits for its turn has neither a problem nor a deployment.
		e.Action = unchanged
		return nil
	case previous == nil, e.Pending != nil && e.Pending.Purpose == v1alpha1.PlanImport:
		return p.describeCreation(e, next)
	case previous.Deployment == nil:
		// What AWS runs is not this spec, and nothing in the cluster says what it is.
		e.Action = mayReplace
		e.notef("the live spec cannot be rendered, so there is nothing to compare with: %s", previous.Obstacles.Summary())
		return nil
	default:
		return describeUpdate(e, current, previous, next)
	}
}

// waits returns the obstacles that applying the file does not remove.
func (p *planner) waits(next *resolve.Resolution) resolve.Obstacles {
	return slices.DeleteFunc(slices.Clone(next.Obstacles), func(wait resolve.Obstacle) bool {
		if wait.Reference.Source != reference.Object || wait.Cause == resolve.NotInstalled {
			return false
		}
		referent := p.entry(resolve.Qualified(wait.Reference.Target(), next.Input.Object))
		return referent != nil && referent.Action != failed && referent.Action != remove
	})
}

func (p *planner) noteWaits(e *entry, next *resolve.Resolution) {
	noted := map[reference.Reference]bool{}
	if next.Rendered != nil {
		for _, need := range next.Rendered.Needs {
			need.Field = ""
			value := next.Values[need]
			if value.Unknown && !value.Pending && !value.Planned && need.Reference.Source != reference.Secret {
				e.notef("%s has no value yet, or may not be read", need.Reference)
				noted[need.Reference], e.stuck = true, true
			}
		}
	}
	for _, wait := range p.waits(next) {
		// A missing Account has its warning.
		if wait.Cause == resolve.NotInstalled || !noted[wait.Reference] && wait.Cause != resolve.NoAccount {
			e.notef("%s", wait)
			e.stuck = true
		}
	}
}

// noteState says so where AWS may not run the live spec, which is what the file is compared with.
func noteState(e *entry, current *v1alpha1.Resource) {
	status := current.Status
	e.Pending = changes.Current(current)
	switch ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); {
	case current.DeletionTimestamp != nil && e.Pending != nil && e.Pending.Purpose == v1alpha1.PlanDelete:
		e.notef("the live object has been deleted, and its stack waits for the plan %s. Applying does not bring it back: "+
			"set its spec.deletionPolicy to Retain, and apply once it has gone", e.Pending.ID)
	case current.DeletionTimestamp != nil:
		e.notef("the live object is being deleted")
	case ready == nil || status.ObservedGeneration != current.Generation:
		e.notef("the live spec may not be deployed: the operator has not seen it yet")
	case e.Pending != nil:
		e.notef("the live spec is not deployed: it has the pending plan %s", e.Pending.ID)
		if changes.AreCut(e.Pending.Changes) {
			e.notef("part of that plan is left out; cairn approve --full shows all of it")
		}
	case status.Failure != nil:
		e.notef("the live spec is not deployed (%s): %s", status.Failure.Reason, status.Failure.Message)
	case ready.Status != metav1.ConditionTrue:
		e.notef("the live spec may not be deployed (%s): %s", ready.Reason, ready.Message)
	}
}

func (p *planner) describeCreation(e *entry, resolution *resolve.Resolution) error {
	comparison, err := resolution.Deployment.Compare(templates.Deployed{Template: "{}"})
	if err != nil {
		return err
	}
	e.Action = create
	e.Changes = changes.Labelled(comparison.Changes, nil, resolution)
	if e.WaitsForApproval = comparison.EndangersProtected(); e.WaitsForApproval {
		e.notef("it is made with protect on, by its Account's default, and then waits for approval to turn that off")
	}
	if resolution.Rendered.Identifier() != nil {
		p.describeImport(e, resolution)
	}
	object := resolution.Input.Object
	switch refusal := resolve.CheckAdoption(object, resolution.Placement.Account).Summary(); {
	case refusal != nil:
		// Only AWS can tell whether an earlier object of this name has finished the adoption.
		e.notef("it is refused unless it re-attaches a stack of its own: %s", refusal)
	case resolution.Rendered.Identifier() != nil:
		e.notef("it adopts what exists in AWS, and then updates that to this spec. The operator reads the resource first, " +
			"and waits for approval if the spec leaves out or contradicts what it has")
	case object.Spec.Adopt != nil:
		e.notef("it adopts what exists in AWS, and then updates that to this spec")
	case object.Spec.Restore != "":
		e.notef("it starts from the newest final snapshot that this object left, or empty if AWS has none")
	}
	return nil
}

func describeUpdate(e *entry, current *v1alpha1.Resource, before, after *resolve.Resolution) error {
	// An identifier that the file leaves as it is may name a resource that has since been replaced.
	refusal := resolve.CheckHeld(after.Rendered, current.Status.Outputs["id"]).Summary()
	if refusal != nil && !maps.Equal(before.Rendered.Identifier(), after.Rendered.Identifier()) {
		return errors.New(refusal.String())
	}
	previous, err := before.Deployment.ForAdoption(resolve.AdoptionOf(current))
	if err != nil {
		return err
	}
	next, err := after.Deployment.ForAdoption(resolve.AdoptionOf(current))
	if err != nil {
		return err
	}
	comparison, err := next.CompareWith(previous)
	if err != nil {
		return err
	}
	writes := next.Fingerprint != previous.Fingerprint || templates.ProtectDiffers(previous.Record, next.Record)
	if undoes(comparison.Changes, e.Pending) {
		e.notef("the file undoes that plan, so these changes are never made")
		e.Action = update
		e.Pending = nil
		return nil
	}
	if writes {
		e.outputs = slices.AppendSeq(slices.Clone(next.Rendered.Outputs), maps.Keys(next.Offered()))
	} else {
		// A new default policy is no reason for an update, and waits for the next.
		comparison.Changes = nil
	}
	e.WaitsForApproval = writes && needsApproval(comparison, previous, next)
	advise(comparison, current)
	if runsLiveSpec(current) {
		e.Notes = append(e.Notes, comparison.VersionCautions()...)
	}
	e.Changes = changes.Labelled(comparison.Changes, before, after)
	has := func(wanted v1alpha1.ChangeAction) bool {
		return slices.ContainsFunc(e.Changes, func(c v1alpha1.Change) bool { return c.Action == wanted })
	}
	switch {
	case has(v1alpha1.ActionReplace), has(v1alpha1.ActionRemove) && comparison.Destructive():
		e.Action = replace
	case has(v1alpha1.ActionMayReplace):
		e.Action = mayReplace
	case writes || len(e.Changes)+len(e.Settings) > 0:
		e.Action = update
	default:
		e.Action = unchanged
	}
	if writes && len(e.Changes) == 0 {
		e.notef("its stack is updated, and no property of a resource changes")
	}
	if changes.Replaces(e.Changes) && after.Rendered.Identifier() != nil && resolve.AdoptionOf(current) == nil {
		e.notef("the operator first reads the adopted resource, and replaces nothing for writing down a value that it has already")
	}
	if comparison.LosesData() {
		e.notef("a resource that holds data would be deleted, with nothing kept")
	}
	if err := checkPossible(e); err != nil {
		return err
	}
	if e.WaitsForApproval {
		noteInPlace(e)
		return noteDispute(e, previous, next)
	}
	return nil
}

// noteDispute says so where the operator's change set may find that nothing needs approval.
func noteDispute(e *entry, previous, next *templates.Deployment) error {
	atBest, err := next.CompareWith(previous)
	if err != nil {
		return err
	}
	if atBest.DeferToChangeSet(); !needsApproval(atBest, previous, next) {
		e.notef("AWS's sources disagree, so it waits for approval only if the change set finds a replacement")
	}
	return nil
}

func needsApproval(comparison *templates.Comparison, previous, next *templates.Deployment) bool {
	risk := templates.Risk{
		Destructive: comparison.Destructive(), LosesData: comparison.LosesData(), Unasked: previous.Account != next.Account,
		RenewsPassword: comparison.RenewsPassword(),
		Disposable:     templates.IsDisposable(previous.Record, next.Record),
	}
	if risk.Unasked && comparison.MarkLostTrust() {
		risk.Destructive = true
	}
	risk.Protected = comparison.EndangersProtected()
	risk.Overwritten = comparison.Overwritten()
	// Protection is recorded by itself, which waits for nobody.
	onlyProtects := next.Fingerprint == previous.Fingerprint && !risk.Protected
	return !onlyProtects && risk.NeedsApproval(next.Approval)
}

// undoes reports whether changes are exactly the reverse of a pending update. Values that are cut or hidden prove nothing.
func undoes(planned []v1alpha1.Change, pending *v1alpha1.Plan) bool {
	if pending == nil || pending.Purpose != v1alpha1.PlanUpdate || len(planned) == 0 {
		return false
	}
	return slices.EqualFunc(planned, pending.Changes, func(ours, theirs v1alpha1.Change) bool {
		reversed := map[v1alpha1.PropertyChange]bool{}
		for _, p := range theirs.Properties {
			reversed[v1alpha1.PropertyChange{Name: p.Name, Before: p.After, After: p.Before}] = true
		}
		stays := func(p v1alpha1.PropertyChange) bool {
			p.Replaces = ""
			return !reversed[p] || p.Before == p.After || strings.Contains(p.Before+p.After, diff.Secret)
		}
		return ours.Resource == theirs.Resource && len(ours.Properties) > 0 && len(ours.Properties) == len(theirs.Properties) &&
			!slices.ContainsFunc(ours.Properties, stays)
	})
}

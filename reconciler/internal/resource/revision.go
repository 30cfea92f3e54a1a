package resource

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// This file keeps status.blueprint, from which alone a rollout tells how an instance stands.

// isHalfway is true for an instance that follows another revision than its stack runs.
func isHalfway(follows *v1alpha1.InstanceStatus) bool {
	return follows != nil && follows.AppliedRevision != "" && follows.AppliedRevision != follows.Revision
}

// untroubled are the reasons that say nothing of whether an instance's next update can work.
var untroubled = []string{
	v1alpha1.ReasonAvailable, v1alpha1.ReasonCreating, v1alpha1.ReasonUpdating,
	v1alpha1.ReasonSuspended, v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonWaitingForTurn,
}

// followRevision notes which revision an instance is rendered from. A trouble is the instance's own only if it has been
// Ready on the revision that it leaves. Otherwise one bad revision would excuse the next.
func followRevision(p *pass, revision string) {
	p.status.Blueprint = cmp.Or(p.status.Blueprint, &v1alpha1.InstanceStatus{})
	follows := p.status.Blueprint
	if follows.Revision != revision && follows.AppliedRevision != "" {
		if !follows.Settling && !isHalfway(follows) {
			notePriorReason(follows, resolve.ReadyCondition(p.status.Conditions).Reason)
		}
		follows.Settling = true
		outdateFailure(p)
	}
	follows.Revision = revision
}

// outdateFailure is for a failure that says nothing of the revision which the instance now follows. Without its inputs it
// delays no update, and a rollout can tell it from a failure of that revision.
func outdateFailure(p *pass) {
	if failure := p.status.Failure; failure != nil {
		failure.Inputs = ""
	}
}

func notePriorReason(follows *v1alpha1.InstanceStatus, reason string) {
	if !slices.Contains(untroubled, reason) {
		follows.PriorReason = reason
	}
}

// noteRevisionRuns is for an operation that has succeeded. The instance may go on to another with no rest between.
func noteRevisionRuns(p *pass, operation v1alpha1.Operation) {
	if follows := p.status.Blueprint; follows != nil && operation.Revision != "" {
		follows.AppliedRevision = operation.Revision
	}
}

// noteOwnFailure is for an operation that has failed. It may be the instance's own edit, which was under way when its turn came,
// or an update to a revision that it has since left.
func noteOwnFailure(p *pass, operation v1alpha1.Operation) {
	switch follows := p.status.Blueprint; {
	case !isHalfway(follows), operation.Revision == "", operation.Revision == follows.Revision:
	case operation.Revision == follows.AppliedRevision:
		notePriorReason(follows, p.status.Failure.Reason)
	default:
		outdateFailure(p)
	}
}

// unsayRevision undoes what a pass with no outcome has noted, except for an operation that it has seen succeed. A rollout
// would take a new revision beside an old Ready for an instance that has finished updating.
func unsayRevision(p *pass) {
	noted := p.status.Blueprint
	p.status.Blueprint = p.saved.Status.Blueprint.DeepCopy()
	if operation := p.saved.Status.Operation; operation != nil && noted != nil && noted.AppliedRevision == operation.Revision {
		noteRevisionRuns(p, *operation)
	}
}

// sayRevision goes with each outcome. It ends the settling of an instance that is Ready, and keeps the condition UpdatePending.
func sayRevision(p *pass, ready bool) {
	follows := p.status.Blueprint
	if follows != nil && ready {
		follows.Settling, follows.PriorReason = false, ""
	}
	if isHalfway(follows) && p.saved.Status.Operation != nil && p.status.Operation == nil {
		// The operation has kept it on this revision, which it may now have to give up.
		p.again(0)
	}
	if p.resolution == nil {
		return
	}
	if delay := p.resolution.Delay; delay != nil {
		meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
			Type: v1alpha1.ConditionUpdatePending, Status: metav1.ConditionTrue,
			Reason: delay.Reason, Message: delay.Message, ObservedGeneration: p.object.Generation,
		})
	} else {
		meta.RemoveStatusCondition(&p.status.Conditions, v1alpha1.ConditionUpdatePending)
	}
}

// awaitResume keeps a paused rollout's revision from a stack that does not run it yet. No annotation of the instance's skips it.
func awaitResume(p *pass) (result, error) {
	if !isHalfway(p.status.Blueprint) {
		return done{}, nil
	}
	blueprint, err := p.world.Blueprint(p.id.Kind)
	if blueprint == nil || !blueprint.Rollout.IsPaused() {
		return done{}, err
	}
	return working(v1alpha1.ReasonWaitingForTurn, "waiting for the paused rollout of the Blueprint %s to go on", blueprint.Name), nil
}

// turnLost are the reasons under which an instance's turn goes to another.
var turnLost = []string{v1alpha1.ReasonWaitingForReference, v1alpha1.ReasonWaitingForTurn, v1alpha1.ReasonSuspended}

// awaitTurn holds an instance whose turn in a rollout went to another while it waited for something else. Otherwise all
// that waited for one object would update together, and a bad revision would reach them all.
func awaitTurn(p *pass) (result, error) {
	if !isHalfway(p.saved.Status.Blueprint) || !isHalfway(p.status.Blueprint) ||
		!slices.Contains(turnLost, resolve.ReadyCondition(p.saved.Status.Conditions).Reason) {
		return done{}, nil
	}
	blueprint, err := p.world.Blueprint(p.id.Kind)
	if blueprint == nil || blueprint.Admits(p.id) {
		return done{}, err
	}
	return working(v1alpha1.ReasonWaitingForTurn, "waiting for another turn in the rollout of the Blueprint %s. %s",
		blueprint.Name, goAheadAdvice(p)), nil
}

package blueprint

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
)

// standing is how one instance stands with the latest revision.
type standing struct {
	*v1alpha1.Resource
	// state is empty if it has nothing left to do.
	state v1alpha1.PendingState
	// wave counts from 0.
	wave int
	// wantsTurn is true until it may send the revision to AWS, and busy while it counts against maxConcurrentUpdates.
	wantsTurn, busy bool
	// holdsWave keeps the later waves waiting.
	holdsWave bool
	// proves is true if it has been Ready on the revision.
	proves bool
}

var (
	unplaced = []string{v1alpha1.ReasonWaitingForAccount, v1alpha1.ReasonNotAllowed, v1alpha1.ReasonAccountChanged}
	underWay = []string{v1alpha1.ReasonUpdating, v1alpha1.ReasonAvailable, v1alpha1.ReasonWaitingForAWS, v1alpha1.ReasonInternalError}
)

// standingOf goes by the instance's status alone, so another process comes to the same answer.
func standingOf(instance *v1alpha1.Resource, latest string) standing {
	follows, operation := instance.Status.Blueprint, instance.Status.Operation
	reason := resolve.ReadyCondition(instance.Status.Conditions).Reason
	switch {
	case instance.DeletionTimestamp != nil:
		return standing{state: v1alpha1.PendingDeletion}
	case follows == nil || follows.AppliedRevision == "":
		// It has no working stack to disturb, so it needs no turn.
		return standing{state: v1alpha1.PendingCreation}
	case follows.Revision != latest && cannotUseTurn(instance, reason):
		if follows.Settling && follows.PriorReason == "" {
			// The last revision may have done that, and the instance is about to give it up.
			return standing{state: v1alpha1.PendingNotReady, holdsWave: true}
		}
		return standing{state: v1alpha1.PendingAlreadyFailing}
	case follows.Revision != latest, reason == v1alpha1.ReasonWaitingForTurn && follows.AppliedRevision != latest:
		// It may be in the middle of an update to an earlier revision.
		busy := operation != nil && follows.Revision != follows.AppliedRevision
		return standing{state: v1alpha1.PendingTurn, wantsTurn: true, busy: busy, holdsWave: true}
	case follows.AppliedRevision != latest || follows.Settling:
		return settling(instance, reason)
	case reason == v1alpha1.ReasonInvalidSpec, hasFailed(instance, reason):
		return standing{state: v1alpha1.PendingAlreadyFailing, proves: true}
	default:
		return standing{proves: true}
	}
}

// cannotUseTurn is true for an instance that is not rendered at all. It would keep its turn from the others.
func cannotUseTurn(instance *v1alpha1.Resource, reason string) bool {
	return slices.Contains(unplaced, reason) || wire.Refusal(instance) != nil || instance.Spec.Observe != nil
}

// settling is for an instance that has taken the latest revision, and has not been Ready since.
func settling(instance *v1alpha1.Resource, reason string) standing {
	follows := instance.Status.Blueprint
	prior, failed := follows.PriorReason, hasFailed(instance, reason)
	switch {
	case failed && instance.Status.Failure.Reason == prior:
		return standing{state: v1alpha1.PendingAlreadyFailing}
	case failed && follows.AppliedRevision != follows.Revision:
		return standing{state: v1alpha1.PendingFailed, holdsWave: true}
	case !failed && (instance.Status.Operation != nil || slices.Contains(underWay, reason) && reason != prior):
		// One that only waited before has as much to prove as any other.
		return standing{state: v1alpha1.PendingUpdating, busy: true, holdsWave: prior == "" || prior == v1alpha1.ReasonWaitingForReference}
	case reason == v1alpha1.ReasonSuspended:
		return standing{state: v1alpha1.PendingSuspended}
	case reason == v1alpha1.ReasonAwaitingApproval:
		return standing{state: v1alpha1.PendingApproval}
	case prior != "":
		return standing{state: v1alpha1.PendingAlreadyFailing}
	default:
		return standing{state: v1alpha1.PendingNotReady, holdsWave: true}
	}
}

// hasFailed stays true while the update is tried again or suspended, so that neither lets another instance through.
func hasFailed(instance *v1alpha1.Resource, reason string) bool {
	failure, operation := instance.Status.Failure, instance.Status.Operation
	if failure == nil || failure.Reason == v1alpha1.ReasonUpdating {
		return false
	}
	if reason == failure.Reason || operation != nil && operation.Inputs == failure.Inputs {
		return true
	}
	// A failure loses its inputs when the instance takes another revision.
	return failure.Inputs != "" && (reason == v1alpha1.ReasonSuspended || reason == v1alpha1.ReasonUpdating)
}

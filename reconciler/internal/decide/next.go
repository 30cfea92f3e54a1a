package decide

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Action names the step to take next.
type Action string

// Steps that change what is known, after which the caller decides again.
const (
	Read            Action = "Read"
	ConcludeSuccess Action = "ConcludeSuccess"
	ConcludeFailure Action = "ConcludeFailure"
	// Forget drops status.operation, which never began or was overtaken.
	Forget Action = "Forget"
	// PlanUpdate previews an update, PlanRecreate offers a new stack, and PlanRecovery offers a way out of a failed one.
	PlanUpdate   Action = "PlanUpdate"
	PlanRecreate Action = "PlanRecreate"
	PlanRecovery Action = "PlanRecovery"
)

// Steps that write to the stack.
const (
	Create            Action = "Create"
	CreatePlaceholder Action = "CreatePlaceholder"
	Import            Action = "Import"
	Update            Action = "Update"
	RollBack          Action = "RollBack"
	// SkipRollback and Abandon may leave resources behind, so each follows an approved plan.
	SkipRollback      Action = "SkipRollback"
	Abandon           Action = "Abandon"
	CleanUp           Action = "CleanUp"
	SetDeletionPolicy Action = "SetDeletionPolicy"
	Delete            Action = "Delete"
	// Dispute tells another cluster with this one's name to stop.
	Dispute Action = "Dispute"
)

// Steps that end a pass with no write to the stack.
const (
	Settle        Action = "Settle"
	Wait          Action = "Wait"
	BackOff       Action = "BackOff"
	AwaitApproval Action = "AwaitApproval"
	AwaitQuota    Action = "AwaitQuota"
	// Blocked reports why there is nothing to deploy.
	Blocked        Action = "Blocked"
	Suspend        Action = "Suspend"
	Disown         Action = "Disown"
	NothingToAdopt Action = "NothingToAdopt"
	InUse          Action = "InUse"
	// Conflict reports that two clusters with one name want the stack.
	Conflict Action = "Conflict"
	// Unprotected refuses to delete a stack whose deployed policy keeps less than the object's, and cannot be changed.
	Unprotected Action = "Unprotected"
	// Retain and Release let the object go: with its stack left in place, and with no stack of its own to leave.
	Retain  Action = "Retain"
	Release Action = "Release"
)

// Next chooses the one step to take now. Each rule in turn may put another in the place of the step that the stack calls for.
func Next(f Facts) Action {
	action := nextForStack(f)
	for _, rule := range []func(Facts, Action) Action{
		withProtection,      // What protect and the resources' own deletion protection allow.
		unlessDoubtful,      // Nothing is given up on a reading that may be old.
		withFreshWriters,    // A stack that another cluster has written is read before it is rewritten.
		afterSnapshotSearch, // A database looks for its final snapshot before it is made.
	} {
		action = rule(f, action)
	}
	return action
}

func unlessDoubtful(f Facts, action Action) Action {
	if f.Doubtful && slices.Contains([]Action{Delete, CleanUp, Abandon, Release, PlanRecreate}, action) {
		return Wait
	}
	return action
}

func nextForStack(f Facts) Action {
	phase := PhaseOf(f.Stack)
	if phase != Absent && (f.Owner == Foreign || f.Owner == Adoptable && f.Deleting() && f.Object.Status.Operation == nil) {
		if f.Deleting() {
			return afresh(f, Release)
		}
		return Disown
	}
	if f.Object.Status.Operation != nil {
		return conclude(f, phase)
	}
	switch {
	case f.Outranked():
		return nextForOutranked(f, phase)
	case f.Deleting():
		return nextForDeleted(f, phase)
	case phase == Busy:
		return Wait
	case f.InSync() && f.PasswordsDue != "":
		return nextForPassword(f)
	case f.InSync():
		return Settle
	case f.Object.Spec.Suspend:
		return Suspend
	case isInWrongPlace(f, phase):
		return leaveWrongPlace(f, phase)
	case f.Desired == nil:
		return Blocked
	case f.Owner == Adoptable && phase != Usable && phase != Absent && !mayRepairTaken(f, phase):
		// A broken stack is not taken over: the cluster that owns it must repair it first.
		return Disown
	case phase == Absent:
		return nextForAbsent(f)
	case phase == Usable:
		return nextForUsable(f)
	default:
		return nextForBroken(f, phase)
	}
}

// afresh returns Read in place of the action until the stack has been read from AWS. Every action that deletes or
// replaces goes through it.
func afresh(f Facts, action Action) Action {
	if !f.Fresh {
		return Read
	}
	return action
}

// conclude says what became of status.operation. Reads can be stale, so only a stack that differs from the operation's
// baseline shows a result.
func conclude(f Facts, phase Phase) Action {
	operation := f.Object.Status.Operation
	if Baseline(f.Stack) == operation.Baseline {
		switch f.Call {
		case CallRecent:
			return Wait
		case CallNotSent:
			return Forget
		default:
			return afresh(f, Forget)
		}
	}
	deletes := operation.Type == v1alpha1.OperationDelete || operation.Type == v1alpha1.OperationCleanUp
	switch {
	case operation.Type == v1alpha1.OperationCreate && createIsOverdue(f):
		return afresh(f, GiveUpCreate)
	case phase == Busy:
		return Wait
	case phase == Absent && deletes:
		return ConcludeSuccess
	case phase == Absent, f.Call == CallNotSent:
		return Forget
	case deletes:
		return ConcludeFailure
	case operation.Type == v1alpha1.OperationRollBack && phase == Usable:
		return ConcludeSuccess
	case phase != Usable, f.Stack.Status == cfn.StatusUpdateRollbackComplete, f.Stack.Status == cfn.StatusImportRollbackComplete:
		return ConcludeFailure
	case f.Deployed().Fingerprint == operation.Fingerprint:
		return ConcludeSuccess
	default:
		return Forget
	}
}

func nextForAbsent(f Facts) Action {
	adopt := f.Object.Spec.Adopt
	switch needsConsent := (f.Vanished() && f.Desired.HoldsData || f.Move.SourceHadStack) && !f.Desired.Imports; {
	case adopt != nil && adopt.Stack != "" && len(f.Object.Status.Outputs) == 0:
		return afresh(f, NothingToAdopt)
	case needsConsent && f.Plan() == nil:
		return afresh(f, PlanRecreate)
	case needsConsent && !f.Approved():
		return AwaitApproval
	case f.backingOff():
		return BackOff
	case f.Vanished() && !f.Fresh:
		return Read
	case f.QuotaFull:
		return AwaitQuota
	case f.Desired.Imports:
		return CreatePlaceholder
	default:
		return Create
	}
}

func nextForUsable(f Facts) Action {
	deployed := f.Deployed()
	plan := f.Plan()
	placeholder := deployed.Placeholder()
	switch {
	case placeholder && f.Owner != Ours:
		return Disown
	case plan != nil && !f.Approved() && plan.Purpose != v1alpha1.PlanImport:
		// An import's plan is not waited for here, since only a read of the resource shows whether it still holds.
		return AwaitApproval
	case f.backingOff():
		return BackOff
	case placeholder && f.Desired.Imports:
		return Import
	case placeholder:
		return afresh(f, CleanUp)
	case plan != nil && slices.ContainsFunc(plan.Changes, func(c v1alpha1.Change) bool { return c.OldResource != "" }):
		return afresh(f, Update)
	case plan == nil && (f.Desired.Approval == v1alpha1.ApprovalAlways || MayReplace(deployed, f.Desired.Record) || f.MayLockOut()):
		return PlanUpdate
	case f.Owner == Adoptable:
		return afresh(f, Update)
	default:
		return Update
	}
}

// MayReplace reports whether going from one record to another needs a preview.
func MayReplace(deployed, desired stored.Record) bool {
	return deployed.ReplaceFingerprint != desired.ReplaceFingerprint || deployed.ReplaceSupplement != desired.ReplaceSupplement
}

// nextForBroken chooses the step for a stack in a failed status. A safe repair is retried; one that may abandon a
// resource needs an approved plan.
func nextForBroken(f Facts, phase Phase) Action {
	repair, approved := RollBack, SkipRollback
	failed := f.lastFailed(v1alpha1.OperationRollBack)
	if phase == Dead || phase == Wrecked {
		repair, approved = CleanUp, Abandon
		failed = f.lastFailed(v1alpha1.OperationCleanUp)
	}
	offersPlan := phase == Wrecked || phase == RollbackFailed && failed
	// A wrecked stack is cleaned up without approval only if it is the remains of Cairn's own failed create.
	neverWorked := len(f.Object.Status.Outputs) == 0 && stackStatus(f.Object).Reimport == nil
	retries := phase != Wrecked || failed && neverWorked && f.Object.Status.Failure.Reason == v1alpha1.ReasonCreateFailed
	switch {
	case offersPlan && f.Plan() == nil:
		return afresh(f, PlanRecovery)
	case failed && f.backingOff():
		return BackOff
	case offersPlan && f.Plan().Purpose == v1alpha1.PlanReimport && !f.RecoveryPlanned:
		// The plan shows how the resource differs from the spec, and either may have changed.
		return afresh(f, PlanRecovery)
	case offersPlan && f.Approved():
		return afresh(f, approved)
	case retries:
		return afresh(f, repair)
	default:
		return AwaitApproval
	}
}

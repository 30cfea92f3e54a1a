// Package decide chooses the next step for one object. Everything in it is a pure function of Facts.
package decide

import (
	"fmt"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// Facts is all that a decision depends on.
type Facts struct {
	Now    time.Time
	Object *v1alpha1.Resource
	// Stack is nil if there is none.
	Stack *cfn.Stack
	// Fresh is true if Stack was read from AWS just now, not from the shared view.
	Fresh bool
	// Doubtful is true just after a restart if Stack is not what the last process saw, and so may be older.
	Doubtful bool
	Owner    Ownership
	// Writer identifies this cluster among those with its name. It is empty if that is not known.
	Writer string
	// Desired is nil if the object is being deleted, does not render, or waits for a value.
	Desired *Desired
	// Inputs is a digest of everything whose change ends a back-off.
	Inputs string
	// Call is what is known of the request behind status.operation.
	Call Call
	// InUse is true while a deployed stack refers to the object, or may.
	InUse bool
	// QuotaFull is true if the account has no room for another stack.
	QuotaFull bool
	// Protection is what the stack's record does not say of how it is protected.
	Protection Protection
	// SnapshotsSearched is true once this pass has looked for the object's final snapshots.
	SnapshotsSearched bool
	// RecoveryPlanned is true once this pass has planned the way out of a failed stack.
	RecoveryPlanned bool
	Move            Move
	// PasswordsDue is a digest of the stored passwords that the stack has yet to be given. It is empty if there are none.
	PasswordsDue string

	parsed parsedRecord
}

// Desired is what the rendered template asks for.
type Desired struct {
	Record    stored.Record
	Approval  v1alpha1.Approval
	Drift     v1alpha1.DriftPolicy
	HoldsData bool
	// HasIAM is true if the template may hold a role.
	HasIAM bool
	// Imports is true if the resource exists and is to be adopted.
	Imports bool
	// Recalled is true if a read of the adopted resource has taken out of the template a value that the resource has already.
	Recalled bool
	// OutputsWanted is true if something refers to a default output that the stack lacks.
	OutputsWanted bool
	// MayHaveSnapshots is true if a resource starts empty, and an earlier one may have left a final snapshot.
	MayHaveSnapshots bool
}

// Call is what is known of a request whose effect has not been seen.
type Call int

// What may have become of a request.
const (
	// CallOverdue may have been sent, and long enough ago that a fresh read would show it.
	CallOverdue Call = iota
	// CallRecent may have been sent, and reads can lag.
	CallRecent
	// CallNotSent never left this process.
	CallNotSent
)

// Ownership is whose a stack is, by its tags.
type Ownership int

// The kinds of ownership.
const (
	Foreign Ownership = iota
	// Adoptable is the same object's stack in another cluster, which spec.adopt.stack asks for, or that of the object which
	// this one was before.
	Adoptable
	Ours
)

// OwnershipOf reads a stack's tags. A stack that was ours and has been taken over is not taken back, or two clusters
// with the same manifests would keep taking it from each other.
func OwnershipOf(stack *cfn.Stack, object *v1alpha1.Resource, cluster string) Ownership {
	tags := stored.ReadTags(stack.Tags)
	adopt := object.Spec.Adopt
	switch {
	case tags[v1alpha1.TagNamespace] != object.Namespace || tags[v1alpha1.TagKind] != object.Kind || tags[v1alpha1.TagName] != object.Name:
		return Foreign
	case tags[v1alpha1.TagCluster] == cluster:
		return Ours
	case tags[v1alpha1.TagCluster] != "" && adopt != nil && adopt.Stack == stack.Name && stackStatus(object).ID != stack.ID:
		return Adoptable
	default:
		return Foreign
	}
}

// Phase is a stack's status, reduced to what can be done with it.
type Phase string

// The phases.
const (
	Absent Phase = "Absent"
	Busy   Phase = "Busy"
	Usable Phase = "Usable"
	// Dead stacks never worked, and can only be deleted.
	Dead           Phase = "Dead"
	UpdateFailed   Phase = "UpdateFailed"
	RollbackFailed Phase = "RollbackFailed"
	// Wrecked stacks can never be updated again, and may hold live resources.
	Wrecked Phase = "Wrecked"
)

// PhaseOf reduces a stack's status. One that AWS adds later counts as busy, so nothing is done to it.
func PhaseOf(stack *cfn.Stack) Phase {
	if stack == nil {
		return Absent
	}
	switch stack.Status {
	case cfn.StatusDeleteComplete:
		return Absent
	case cfn.StatusCreateComplete, cfn.StatusUpdateComplete, cfn.StatusUpdateRollbackComplete,
		cfn.StatusImportComplete, cfn.StatusImportRollbackComplete:
		return Usable
	case cfn.StatusReviewInProgress, cfn.StatusCreateFailed, cfn.StatusRollbackComplete, cfn.StatusRollbackFailed:
		return Dead
	case cfn.StatusUpdateFailed:
		return UpdateFailed
	case cfn.StatusUpdateRollbackFailed:
		return RollbackFailed
	case cfn.StatusDeleteFailed, cfn.StatusImportRollbackFailed:
		return Wrecked
	default:
		return Busy
	}
}

// isEmpty is true for a stack that has never had a working resource.
func isEmpty(f Facts, phase Phase) bool {
	return phase == Dead || phase == Usable && f.Deployed().Placeholder()
}

// Baseline identifies a stack's state, to tell later whether an operation has begun.
func Baseline(stack *cfn.Stack) string {
	if stack == nil {
		return ""
	}
	return stored.ShortDigest(stack.Revision, stored.ReadRecord(stack.Parameters).Fingerprint)
}

// parsedRecord spares a pass from parsing one stack's record for each of its many questions.
type parsedRecord struct {
	of     *cfn.Stack
	record stored.Record
}

// SetStack takes in a reading, which may be nil and must not change afterwards.
func (f *Facts) SetStack(stack *cfn.Stack) {
	f.Stack = stack
	f.parsed = parsedRecord{stack, f.Deployed()}
}

// Deployed returns what the stack says that it runs.
func (f Facts) Deployed() stored.Record {
	switch f.Stack {
	case nil:
		return stored.Record{}
	case f.parsed.of:
		return f.parsed.record
	default:
		return stored.ReadRecord(f.Stack.Parameters)
	}
}

// Deleting reports whether the object has been deleted.
func (f Facts) Deleting() bool { return f.Object.DeletionTimestamp != nil }

// Basis is a digest of the facts that a plan made now would depend on.
func (f Facts) Basis() string {
	phase := PhaseOf(f.Stack)
	parts := []string{stackStatus(f.Object).ID, string(phase), f.Deployed().Fingerprint, fmt.Sprint(f.Deleting(), f.InSync())}
	if f.Desired != nil && (phase == Usable || phase == Absent) {
		parts = append(parts, f.Desired.Record.Fingerprint, string(f.Desired.Approval))
		parts = append(parts, f.protectBasis()...)
		if f.Desired.Recalled {
			parts = append(parts, "recalled")
		}
	}
	if f.PasswordsDue != "" && f.InSync() {
		parts = append(parts, f.PasswordsDue)
	}
	return stored.ShortDigest(parts...)
}

// Plan returns status.plan if it still describes the present.
func (f Facts) Plan() *v1alpha1.Plan {
	plan := f.Object.Status.Plan
	if plan == nil || plan.Basis != f.Basis() {
		return nil
	}
	// No fingerprint covers spec.adopt, and leave to import is no leave to do something else.
	if plan.Purpose == v1alpha1.PlanImport && (f.Desired == nil || !f.Desired.Imports) {
		return nil
	}
	return plan
}

// Approved reports whether the present plan may go ahead.
func (f Facts) Approved() bool { return approval.Given(f.Object, f.Plan()) != approval.None }

// Failure returns status.failure if nothing has changed since.
func (f Facts) Failure() *v1alpha1.Failure {
	if failure := f.Object.Status.Failure; failure != nil && failure.Inputs == f.Inputs {
		return failure
	}
	return nil
}

func (f Facts) backingOff() bool {
	failure := f.Failure()
	return failure != nil && f.Now.Before(failure.RetryAt.Time)
}

func (f Facts) lastFailed(operation v1alpha1.OperationType) bool {
	failure := f.Object.Status.Failure
	return failure != nil && failure.Operation == operation
}

// Vanished reports whether a stack that once worked is gone, and not by Cairn's doing.
func (f Facts) Vanished() bool {
	return PhaseOf(f.Stack) == Absent && stackStatus(f.Object).ID != "" && len(f.Object.Status.Outputs) > 0
}

// InSync reports whether the stack runs what is desired.
func (f Facts) InSync() bool {
	if f.Desired == nil || PhaseOf(f.Stack) != Usable || f.Owner != Ours {
		return false
	}
	deployed, desired := f.Deployed(), f.Desired.Record
	if templates.ProtectDiffers(deployed, desired) {
		return false
	}
	return deployed.Fingerprint == desired.Fingerprint && (!f.Desired.OutputsWanted || deployed.Outputs == desired.Outputs)
}

// DeletionPolicy returns what deleting the object does. It needs only the object, never its template.
func DeletionPolicy(object *v1alpha1.Resource) v1alpha1.DeletionPolicy {
	return resolve.DeletionPolicy(object)
}

func stackStatus(object *v1alpha1.Resource) v1alpha1.StackStatus {
	if object.Status.Stack == nil {
		return v1alpha1.StackStatus{}
	}
	return *object.Status.Stack
}

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ResourceStatus is the status that every kind shares. It follows kstatus.
type ResourceStatus struct {
	// The generation that the conditions describe.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready, Reconciling, Stalled and Drifted.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The stack's last good outputs. Other objects refer to them as $(Kind/name/output).
	// +optional
	Outputs map[string]string `json:"outputs,omitempty"`
	// The object's stack and where it lives.
	// +optional
	Stack *StackStatus `json:"stack,omitempty"`
	// What spec.observe has found. Such an object has no stack.
	// +optional
	Observed *Observed `json:"observed,omitempty"`
	// What the stack was last found to run. Edits of the objects that refer to this one wait until it is the latest.
	// +optional
	Applied *Applied `json:"applied,omitempty"`
	// The change that waits for approval, or was approved and is being made.
	// +optional
	Plan *Plan `json:"plan,omitempty"`
	// The operation under way. It is saved before AWS is called, so that a restart loses nothing.
	// +optional
	Operation *Operation `json:"operation,omitempty"`
	// The last failure, and when Cairn tries again.
	// +optional
	Failure *Failure `json:"failure,omitempty"`
	// The last 10 operations, oldest first, without values.
	// +optional
	History []PastOperation `json:"history,omitempty"`
	// The state of drift detection.
	// +optional
	Drift *DriftStatus `json:"drift,omitempty"`
	// The latest resources that left the stack and still exist in AWS. Cairn no longer manages them.
	// +optional
	LeftBehind []LeftResource `json:"leftBehind,omitempty"`
	// Set while Cairn has yet to list, as Leftovers, what the stack has left in AWS.
	// +optional
	Survey *Survey `json:"survey,omitempty"`
	// For an instance of a Blueprint: which revision it follows.
	// +optional
	Blueprint *InstanceStatus `json:"blueprint,omitempty"`
	// For a database whose password is stored in AWS: which version of it the database has.
	// +optional
	Passwords []PasswordStatus `json:"passwords,omitempty"`
	// The secret values that this object's last approved plan generated. Databases take them with no second approval.
	// +optional
	ApprovedSecrets []StoredVersion `json:"approvedSecrets,omitempty"`
	// The ServiceAccount that Cairn has bound to this role, or waits for.
	// +optional
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The last value of the annotation cairn.dev/reconcile-at that was acted on.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}

// StackStatus says where an object's stack is and how it stands. Deletion finds the stack from this alone.
type StackStatus struct {
	// The stack's ARN, once Cairn has seen that it owns the stack.
	// +optional
	ID string `json:"id,omitempty"`
	// The stack's name.
	Name string `json:"name"`
	// The stack's CloudFormation status.
	// +optional
	Status string `json:"status,omitempty"`
	// What AWS last said about a slow operation, while that runs.
	// +optional
	LatestEvent *StackEvent `json:"latestEvent,omitempty"`
	// A digest of the stack's last stable state, by which a restarted operator tells a stale reading.
	// +optional
	Revision string `json:"revision,omitempty"`
	// The Account that the stack was made through.
	Account string `json:"account"`
	// The AWS account that holds the stack.
	AccountID string `json:"accountId"`
	// The region that holds the stack.
	Region string `json:"region"`
	// The deletion policy that applies when the spec sets none.
	// +optional
	DefaultDeletionPolicy DeletionPolicy `json:"defaultDeletionPolicy,omitempty"`
	// The Account's default approval, for admission policies, which cannot read the Account.
	// +optional
	DefaultApproval Approval `json:"defaultApproval,omitempty"`
	// True while the stack records that it is protected, whatever the spec now says.
	// +optional
	Protected bool `json:"protected,omitempty"`
	// The object in this namespace that deleting this protected one would hand over to, for admission policies.
	// +optional
	Heir string `json:"heir,omitempty"`
	// A digest of the stack's state and of reconcile-at, as of when Cairn last asked for termination protection.
	// +optional
	TerminationAsked string `json:"terminationAsked,omitempty"`
	// The objects that the deployed stack depends on. They wait as InUse while it does.
	// +optional
	References []ObjectReference `json:"references,omitempty"`
	// The change set that Cairn has open on the stack.
	// +optional
	ChangeSet string `json:"changeSet,omitempty"`
	// The resource that an approved plan brings back under management.
	// +optional
	Reimport *Reimport `json:"reimport,omitempty"`
	// True once Cairn has seen that a resource was imported into the stack, which rules out Purge.
	// +optional
	Imported bool `json:"imported,omitempty"`
	// What the stack remembers of the resource that it imported.
	// +optional
	Adoption *Adoption `json:"adoption,omitempty"`
	// The snapshot that spec.restore chose. The stack records it, and every later template names it.
	// +optional
	RestoredFrom *Origin `json:"restoredFrom,omitempty"`
	// A final snapshot of the object's whose data the stack was made without.
	// +optional
	IgnoredSnapshot string `json:"ignoredSnapshot,omitempty"`
	// True while the stack policy is lifted for an approved change set.
	// +optional
	PolicyLifted bool `json:"policyLifted,omitempty"`
}

// Reimport is a resource that was kept when its failed stack was deleted.
type Reimport struct {
	// The ARN of that stack.
	StackID string `json:"stackId"`
	// The resource's primary identifier.
	Identifier map[string]string `json:"identifier"`
	// True if that stack was protected, which the new one then is too.
	// +optional
	Protected bool `json:"protected,omitempty"`
	// A digest of the differences that the approved plan showed. With any others, the import waits for a plan of its own.
	// +optional
	Approved string `json:"approved,omitempty"`
}

// Adoption is how an imported resource's template spells the properties whose change would replace it.
type Adoption struct {
	// The live values, as JSON under AWS's names, that the template has whether or not the spec does.
	// +optional
	Kept map[string]string `json:"kept,omitempty"`
	// The live values, in the same form, that the import's template lacked. Later ones leave them out, also if the spec has them.
	// +optional
	Omitted map[string]string `json:"omitted,omitempty"`
	// The properties that the template has from the spec. Of the others, it leaves out a default that the spec writes down.
	// +optional
	Written []string `json:"written,omitempty"`
}

// PlanPurpose says what approving a plan sets off.
type PlanPurpose string

// The purposes of plans.
const (
	// PlanUpdate updates the stack.
	PlanUpdate PlanPurpose = "Update"
	// PlanRevertDrift undoes changes made outside Cairn.
	PlanRevertDrift PlanPurpose = "RevertDrift"
	// PlanRecreate makes a new, empty stack in place of one that vanished.
	PlanRecreate PlanPurpose = "Recreate"
	// PlanSkipRollback finishes a failed rollback without the resources that fail.
	PlanSkipRollback PlanPurpose = "SkipRollback"
	// PlanAbandon deletes the stack and leaves its remaining resources in AWS.
	PlanAbandon PlanPurpose = "Abandon"
	// PlanReimport deletes the stack, keeps its resource, and imports that into a new stack.
	PlanReimport PlanPurpose = "Reimport"
	// PlanImport adopts a resource that differs from the spec, or that cannot be read.
	PlanImport PlanPurpose = "Import"
	// PlanDelete deletes the stack of a protected object that has been deleted.
	PlanDelete PlanPurpose = "Delete"
)

// Plan is a change that needs approval.
type Plan struct {
	// Approve this plan with the annotation cairn.dev/approve: <id>, or with replacement still denied by <id>/in-place.
	ID string `json:"id"`
	// What approving sets off: Update, SetPassword, RevertDrift, Recreate, SkipRollback, Abandon, Import, Reimport or Delete.
	Purpose PlanPurpose `json:"purpose"`
	// What would change, by resource.
	// +optional
	Changes []Change `json:"changes,omitempty"`
	// True if the change needs no approval, and is shown only while it is made.
	// +optional
	Automatic bool `json:"automatic,omitempty"`
	// A digest of the deployed and desired states. The plan lapses when either changes.
	Basis string `json:"basis"`
}

// ChangeAction is what a plan does to one resource.
type ChangeAction string

// The actions in plans.
const (
	ActionAdd        ChangeAction = "Add"
	ActionModify     ChangeAction = "Modify"
	ActionReplace    ChangeAction = "Replace"
	ActionMayReplace ChangeAction = "MayReplace"
	ActionRemove     ChangeAction = "Remove"
	ActionImport     ChangeAction = "Import"
	ActionAbandon    ChangeAction = "Abandon"
)

// Fate is what becomes of a resource that is replaced or removed.
type Fate string

// The fates of old resources.
const (
	FateDeleted     Fate = "Deleted"
	FateRetained    Fate = "Retained"
	FateSnapshotted Fate = "Snapshotted"
)

// Change is what a plan does to one resource.
type Change struct {
	// The resource's logical ID in the stack.
	Resource string `json:"resource"`
	// Its AWS type.
	Type string `json:"type"`
	// Its present id in AWS.
	// +optional
	ID string `json:"id,omitempty"`
	// Add, Modify, Replace, MayReplace, Remove, Import or Abandon.
	Action ChangeAction `json:"action"`
	// What becomes of the present resource: Deleted, Retained or Snapshotted.
	// +optional
	OldResource Fate `json:"oldResource,omitempty"`
	// The properties that differ.
	// +optional
	Properties []PropertyChange `json:"properties,omitempty"`
	// Why, where no property says so.
	// +optional
	Note string `json:"note,omitempty"`
	// What to change instead, where a replacement would fail.
	// +optional
	Advice string `json:"advice,omitempty"`
	// True if AWS would refuse this change, so that the plan cannot succeed.
	// +optional
	Impossible bool `json:"impossible,omitempty"`
}

// Replacement says whether changing a property replaces its resource.
type Replacement string

// The two ways in which a property replaces its resource.
const (
	ReplacesAlways    Replacement = "Always"
	ReplacesSometimes Replacement = "Sometimes"
)

// PropertyChange is one property that differs. Secret values are never shown.
type PropertyChange struct {
	// The property's path.
	Name string `json:"name"`
	// The deployed value, as JSON, cut if long. Empty if it is not set.
	// +optional
	Before string `json:"before,omitempty"`
	// The desired value, in the same form.
	// +optional
	After string `json:"after,omitempty"`
	// Always or Sometimes if this change forces a replacement.
	// +optional
	Replaces Replacement `json:"replaces,omitempty"`
}

// OperationType is a kind of write to a stack.
type OperationType string

// The operations.
const (
	OperationCreate      OperationType = "Create"
	OperationImport      OperationType = "Import"
	OperationUpdate      OperationType = "Update"
	OperationRevertDrift OperationType = "RevertDrift"
	OperationRollBack    OperationType = "RollBack"
	// OperationCleanUp removes a stack that is of no use, while its object stays.
	OperationCleanUp OperationType = "CleanUp"
	// OperationSetPolicy deploys the deletion policy before the stack is deleted.
	OperationSetPolicy OperationType = "SetDeletionPolicy"
	OperationDelete    OperationType = "Delete"
	// OperationConsent puts the annotation cairn.dev/move-to on the stack of an object that was deleted before that was done.
	OperationConsent OperationType = "Consent"
	// OperationDispute notes on the stack that two clusters with one name want it. It changes no resource.
	OperationDispute OperationType = "Dispute"
	// OperationProtect records on the stack that it is protected. It changes no resource.
	OperationProtect OperationType = "Protect"
	// OperationLiftProtection turns a resource's own deletion protection off before the stack is deleted.
	OperationLiftProtection OperationType = "LiftDeletionProtection"
)

// Operation is a write to the stack whose end Cairn has not seen yet.
type Operation struct {
	// Create, Import, Update, SetPassword, RevertDrift, RollBack, CleanUp, Protect, SetDeletionPolicy, LiftDeletionProtection, Consent, Delete or Dispute.
	Type OperationType `json:"type"`
	// The request token, which the stack's events carry.
	Token string `json:"token"`
	// When Cairn decided on it.
	StartedAt metav1.Time `json:"startedAt"`
	// A digest of the stack's state before the operation.
	// +optional
	Baseline string `json:"baseline,omitempty"`
	// The fingerprint being deployed.
	// +optional
	Fingerprint string `json:"fingerprint,omitempty"`
	// A digest of the inputs that it was decided on.
	// +optional
	Inputs string `json:"inputs,omitempty"`
	// For an instance: the Blueprint's revision that is being deployed.
	// +optional
	Revision string `json:"revision,omitempty"`
	// The objects that the template being deployed depends on.
	// +optional
	References []ObjectReference `json:"references,omitempty"`
	// Resources that stay in AWS, outside the stack, if it succeeds.
	// +optional
	Leaves []LeftResource `json:"leaves,omitempty"`

	OperationSummary `json:",inline"`
}

// Failure is the last operation that failed.
type Failure struct {
	// The operation.
	Operation OperationType `json:"operation"`
	// The reason that Ready shows for it.
	Reason string `json:"reason"`
	// AWS's own cause, and what to do next.
	Message string `json:"message"`
	// The cause of the failure that broke the stack, until the stack is repaired.
	// +optional
	FirstCause string `json:"firstCause,omitempty"`
	// How many times in a row it has failed with these inputs.
	Attempts int32 `json:"attempts"`
	// When Cairn tries again, unless the inputs change first.
	RetryAt metav1.Time `json:"retryAt"`
	// A digest of the inputs that failed.
	Inputs string `json:"inputs"`
}

// DriftStatus is the state of drift detection.
type DriftStatus struct {
	// When the last check ended.
	// +optional
	CheckedAt *metav1.Time `json:"checkedAt,omitempty"`
	// True when a check has been asked for and has not ended.
	// +optional
	Requested bool `json:"requested,omitempty"`
	// The check under way.
	// +optional
	DetectionID string `json:"detectionId,omitempty"`
	// True once the drift that was found has been reverted, or that was tried.
	// +optional
	Reverted bool `json:"reverted,omitempty"`
}

// LeftResource is a resource that has left its stack and still exists in AWS, itself or as a snapshot.
type LeftResource struct {
	// Its AWS type.
	Type string `json:"type"`
	// Its id in AWS.
	ID string `json:"id"`
	// Why it is left.
	Reason string `json:"reason"`
}

// InstanceStatus says which revision of its Blueprint an instance follows.
type InstanceStatus struct {
	// The revision that the instance is rendered from.
	Revision string `json:"revision"`
	// The last revision that AWS ran.
	// +optional
	AppliedRevision string `json:"appliedRevision,omitempty"`
	// True from when the instance takes another revision until it is next Ready.
	// +optional
	Settling bool `json:"settling,omitempty"`
	// While it settles: the reason for which it was not Ready before. A rollout does not blame that on the revision.
	// +optional
	PriorReason string `json:"priorReason,omitempty"`
}

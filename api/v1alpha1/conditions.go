package v1alpha1

// Condition types. The first three follow kstatus.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	ConditionDrifted     = "Drifted"
	ConditionWarnings    = "Warnings"
)

// ConditionUpdatePending is present while spec.rollout keeps a Blueprint's latest revision from an instance. Its reason is
// WaitingForTurn or RolloutPaused.
const ConditionUpdatePending = "UpdatePending"

// Reasons of Ready while all is well or Cairn is at work.
const (
	ReasonAvailable           = "Available"
	ReasonCreating            = "Creating"
	ReasonUpdating            = "Updating"
	ReasonDeleting            = "Deleting"
	ReasonWaitingForAccount   = "WaitingForAccount"
	ReasonWaitingForReference = "WaitingForReference"
	ReasonWaitingForTurn      = "WaitingForTurn"
	ReasonWaitingForAWS       = "WaitingForAWS"
	ReasonInUse               = "InUse"
)

// ReasonInternalError is Ready's reason while Cairn cannot do its own part: Kubernetes refuses or fails a call, or Cairn
// has a bug. Cairn keeps trying.
const ReasonInternalError = "InternalError"

// ReasonSuspended is Ready's reason under spec.suspend. The object is Stalled only while a change is held back.
const ReasonSuspended = "Suspended"

// Reasons of Ready when a person is needed. Stalled is then true.
const (
	ReasonAwaitingApproval = "AwaitingApproval"
	ReasonInvalidSpec      = "InvalidSpec"
	ReasonInvalidStatus    = "InvalidStatus"
	ReasonReferenceCycle   = "ReferenceCycle"
	ReasonNotAllowed       = "NotAllowed"
	ReasonNotOwner         = "NotOwner"
	ReasonClusterConflict  = "ClusterConflict"
	ReasonAccountChanged   = "AccountChanged"
	ReasonOutputConflict   = "OutputConflict"
	ReasonCreateFailed     = "CreateFailed"
	ReasonUpdateFailed     = "UpdateFailed"
	ReasonDeleteFailed     = "DeleteFailed"
	ReasonStackMissing     = "StackMissing"
	ReasonQuotaExceeded    = "QuotaExceeded"
	ReasonAccessDenied     = "AccessDenied"
)

// ReasonDeletionProtected is Ready's reason while a resource's own deletion protection holds a deletion back. Stalled is then true.
const ReasonDeletionProtected = "DeletionProtected"

// Reasons that only a Blueprint has.
const (
	ReasonRollingOut    = "RollingOut"
	ReasonRolloutFailed = "RolloutFailed"
)

// ReasonRolloutPaused is Ready's reason on a Blueprint whose pause keeps an edit from instances. Ready is then true.
const ReasonRolloutPaused = "RolloutPaused"

// ReasonLikelyMistake is the reason of Warnings, and of Ready on a Blueprint whose edit is held back for one.
const ReasonLikelyMistake = "LikelyMistake"

// Reasons of PasswordUnconfirmed.
const (
	ReasonPasswordPending      = "PasswordPending"
	ReasonPasswordChanging     = "PasswordChanging"
	ReasonPasswordAssumed      = "PasswordAssumed"
	ReasonPasswordNotPublished = "PasswordNotPublished"
	ReasonPasswordRotationDue  = "PasswordRotationDue"
	ReasonPasswordRotating     = "PasswordRotating"
)

// Reasons of Drifted.
const (
	ReasonInSync       = "InSync"
	ReasonDriftFound   = "DriftFound"
	ReasonDriftUnknown = "DriftUnknown"
)

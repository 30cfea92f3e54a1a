package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rollout says how a Blueprint's edit reaches its instances.
type Rollout struct {
	// Keeps each instance on the revision that its stack runs. Updates under way finish, and instances' own edits go on.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Namespace selectors. A wave starts when those before it are Ready on the new revision. A namespace is in the first
	// wave that selects it, and the rest come last.
	// +optional
	// +kubebuilder:validation:MaxItems=20
	Waves []metav1.LabelSelector `json:"waves,omitempty"`
	// Namespaces whose instances hold nobody up, whatever becomes of them. They still get their turns.
	// +optional
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	PassOver []string `json:"passOver,omitempty"`
}

// RevisionCount is how many instances' stacks run one revision.
type RevisionCount struct {
	// The revision. It is unknown for a stack that was found and matches none, and other for the sum of the least common.
	Revision string `json:"revision"`
	// How many stacks run it.
	Count int32 `json:"count"`
}

// PendingState says what keeps an instance from being Ready on the served revision.
type PendingState string

// The states of pending instances.
const (
	// PendingFailed stops the rollout.
	PendingFailed PendingState = "Failed"
	// PendingNotReady has taken the revision, and has been stalled or waiting since. It holds later waves.
	PendingNotReady PendingState = "NotReady"
	PendingUpdating PendingState = "Updating"

	PendingTurn   PendingState = "WaitingForTurn"
	PendingWave   PendingState = "WaitingForWave"
	PendingPaused PendingState = "Paused"

	// These hold nobody up.
	PendingApproval       PendingState = "AwaitingApproval"
	PendingSuspended      PendingState = "Suspended"
	PendingAlreadyFailing PendingState = "AlreadyFailing"
	PendingPassedOver     PendingState = "PassedOver"
	PendingCreation       PendingState = "NotCreated"
	PendingDeletion       PendingState = "Deleting"
)

// PendingInstances are the instances in one state.
type PendingInstances struct {
	// Failed, NotReady, Updating, WaitingForTurn, WaitingForWave, Paused, AwaitingApproval, Suspended, AlreadyFailing,
	// PassedOver, NotCreated or Deleting.
	State PendingState `json:"state"`
	// How many there are.
	Count int32 `json:"count"`
	// The first 10, as namespace/name.
	Instances []string `json:"instances"`
}

// WaveState says how far a wave has come.
type WaveState string

// The states of waves.
const (
	WaveDone WaveState = "Done"
	// WaveUnproven holds nobody up, although none of its instances is Ready on the revision. It may have none.
	WaveUnproven WaveState = "Unproven"
	WaveOpen     WaveState = "Open"
	// WaveStopped is the wave that would be open but for a pause, a failure or a refused spec.
	WaveStopped WaveState = "Stopped"
	WaveWaiting WaveState = "Waiting"
)

// WaveStatus is the progress of one wave.
type WaveStatus struct {
	// Done, Unproven, Open, Stopped or Waiting. Unproven was passed with no instance Ready on the served revision.
	State WaveState `json:"state"`
	// How many instances it has.
	Instances int32 `json:"instances"`
	// How many of them run the served revision.
	Updated int32 `json:"updated"`
}

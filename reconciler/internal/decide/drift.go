package decide

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
)

// DriftStep is the next step for a stack that is in sync.
type DriftStep string

// The steps.
const (
	DriftRest   DriftStep = "Rest"
	DriftIgnore DriftStep = "Ignore"
	DriftDetect DriftStep = "Detect"
	DriftRead   DriftStep = "Read"
	DriftRevert DriftStep = "Revert"
)

// NextForDrift chooses the step, and for DriftRest says how long until the next check. An interval of zero checks only on request.
func NextForDrift(f Facts, interval time.Duration) (DriftStep, time.Duration) {
	status := f.Object.Status
	drift := v1alpha1.DriftStatus{}
	if status.Drift != nil {
		drift = *status.Drift
	}
	last := f.Object.CreationTimestamp.Time
	if drift.CheckedAt != nil {
		last = drift.CheckedAt.Time
	}
	remaining := last.Add(pace.Spread(f.Object, interval)).Sub(f.Now)
	reverts := f.Desired.Drift == v1alpha1.DriftRevert && !drift.Reverted && !f.Object.Spec.Suspend
	switch {
	case f.Desired.Drift == v1alpha1.DriftIgnore:
		return DriftIgnore, 0
	case drift.DetectionID != "":
		return DriftRead, 0
	case drift.Requested, interval > 0 && remaining <= 0:
		return DriftDetect, 0
	case reverts && meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionDrifted):
		return DriftRevert, max(remaining, 0)
	default:
		return DriftRest, max(remaining, 0)
	}
}

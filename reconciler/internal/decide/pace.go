package decide

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
)

const (
	firstRetry   = 15 * time.Second
	slowestRetry = 30 * time.Minute
	// passingRetry is the wait after a failure whose cause goes away by itself, such as reusing a deleted queue's name too soon.
	passingRetry = 20 * time.Second
	// PassingAttempts is how many times such a cause is retried before it counts as a failure.
	PassingAttempts = 15
)

// RetryDelay is the wait after a failure, doubling from 15 seconds to 30 minutes.
func RetryDelay(object *v1alpha1.Resource, attempts int32, passing bool) time.Duration {
	if passing {
		return pace.Spread(object, passingRetry)
	}
	return pace.Spread(object, min(firstRetry<<min(max(attempts, 1)-1, 10), slowestRetry))
}

// NextLook is the longest that an object which is not Ready goes without a pass, even if nothing that it read changes.
// It grows from 30 seconds to 5 minutes, so that many objects that are stuck for good cost little.
func NextLook(object *v1alpha1.Resource, now time.Time) time.Duration {
	var stuckFor time.Duration
	if ready := resolve.ReadyCondition(object.Status.Conditions); ready.Status == metav1.ConditionFalse {
		stuckFor = now.Sub(ready.LastTransitionTime.Time)
	}
	return pace.Spread(object, min(max(stuckFor/4, 30*time.Second), 5*time.Minute))
}

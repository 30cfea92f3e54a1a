package blueprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestRolloutAdmitsAFewAndStopsAtAFailure(t *testing.T) {
	instance := func(revision, applied, reason string) *v1alpha1.Resource {
		object := &v1alpha1.Resource{Status: v1alpha1.ResourceStatus{
			Blueprint:  &v1alpha1.InstanceStatus{Revision: revision, AppliedRevision: applied},
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}},
		}}
		if reason == v1alpha1.ReasonUpdateFailed {
			object.Status.Failure = &v1alpha1.Failure{Reason: reason}
		}
		return object
	}
	stuck := instance("bad", "old", v1alpha1.ReasonUpdateFailed)
	instances := []*v1alpha1.Resource{
		instance("old", "old", v1alpha1.ReasonAvailable), instance("old", "old", v1alpha1.ReasonAvailable), stuck,
		instance("new", "new", v1alpha1.ReasonAvailable), instance("new", "old", v1alpha1.ReasonUpdating),
		instance("new", "old", v1alpha1.ReasonAwaitingApproval), instance("new", "", v1alpha1.ReasonCreateFailed),
		instance("old", "old", v1alpha1.ReasonNotAllowed),
	}
	rollout := nextForRollout("new", instances, 3, nil)
	assert.Equal(t, []*v1alpha1.Resource{stuck, instances[0]}, rollout.Admit)
	assert.Equal(t, []int{1, 1, 3, 2}, []int{rollout.Updated, rollout.Updating, rollout.Waiting, len(rollout.Held)})

	rollout = nextForRollout("new", append(instances, instance("new", "old", v1alpha1.ReasonUpdateFailed)), 3, nil)
	assert.Empty(t, rollout.Admit)
	assert.Len(t, rollout.Failed, 1)
}

package decide

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
)

func TestTheLongerAnObjectIsStuckTheRarerItsPasses(t *testing.T) {
	object := scene("").Object
	assert.Equal(t, pace.Spread(object, 30*time.Second), NextLook(object, now), "it has no conditions yet")

	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, LastTransitionTime: metav1.NewTime(now)}
	object.Status.Conditions = []metav1.Condition{ready}
	for stuckFor, want := range map[time.Duration]time.Duration{
		-time.Hour: 30 * time.Second, time.Minute: 30 * time.Second, 8 * time.Minute: 2 * time.Minute, 1000 * time.Hour: 5 * time.Minute,
	} {
		assert.Equal(t, pace.Spread(object, want), NextLook(object, now.Add(stuckFor)), stuckFor)
	}

	object.Status.Conditions[0].Status = metav1.ConditionTrue
	assert.Equal(t, pace.Spread(object, 30*time.Second), NextLook(object, now.Add(time.Hour)), "time spent Ready is not time stuck")
}

package pace

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestOnlyAPositiveScaleChangesAWait(t *testing.T) {
	assert.Equal(t, time.Minute, Scale(0).Of(time.Minute))
	assert.Equal(t, time.Minute, Scale(-1).Of(time.Minute))
	assert.Equal(t, 15*time.Second, Scale(0.25).Of(time.Minute))
}

func TestObjectsSpreadOverAQuarterEitherWayAndEachKeepsItsShift(t *testing.T) {
	var waits []time.Duration
	for i := range 500 {
		object := &metav1.ObjectMeta{UID: types.UID(fmt.Sprint("uid-", i))}
		wait := Spread(object, 100*time.Second)
		assert.Equal(t, 2*wait, Spread(object, 200*time.Second))
		waits = append(waits, wait)
	}
	assert.InDelta(t, 76, slices.Min(waits).Seconds(), 1)
	assert.InDelta(t, 124, slices.Max(waits).Seconds(), 1)
}

// Package pace stretches and spreads the operator's waits.
package pace

import (
	"hash/fnv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Scale shrinks polls and back-offs, for tests. Zero means 1.
type Scale float64

// Of returns a duration at this scale.
func (s Scale) Of(duration time.Duration) time.Duration {
	if s <= 0 {
		return duration
	}
	return time.Duration(float64(duration) * float64(s))
}

// Spread moves a duration by up to a quarter either way, so that objects which failed together do not retry together.
// One object always gets the same shift.
func Spread(object metav1.Object, duration time.Duration) time.Duration {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(object.GetUID()))
	return duration*3/4 + duration/2000*time.Duration(hash.Sum32()%1000)
}

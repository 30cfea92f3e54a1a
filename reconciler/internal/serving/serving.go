// Package serving says which kinds a replica serves, for its readiness probe and its metrics.
package serving

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// Status is a prometheus.Collector and a readiness check.
type Status struct {
	// Leading is closed once this replica is the one that should serve, and Started once it makes passes.
	Leading, Started <-chan struct{}
	Kinds            func() []store.KindState
	// Patience is how long a kind may go unserved before the replica is not ready, so that a hiccup does not show.
	Patience time.Duration

	mutex sync.Mutex
	// troubledSince is the first of the checks in a row that found a kind unserved.
	troubledSince time.Time
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// whyUnserved returns nil for a kind whose objects are known and followed.
func whyUnserved(kind store.KindState) error {
	if kind.Failure == nil && kind.Loading {
		return errors.New("its first listing has not ended")
	}
	return kind.Failure
}

// Check is the readiness probe. A standby is ready, so that an upgrade can go on while the old pod leads. A kind that no
// operator has ever been able to read does not count, so that an upgrade which lacks that right can end.
func (s *Status) Check(*http.Request) error {
	if !isClosed(s.Leading) {
		return nil
	}
	if !isClosed(s.Started) {
		return errors.New("the first listings have not ended")
	}
	unserved := slices.DeleteFunc(s.Kinds(), func(kind store.KindState) bool { return kind.NeverRead || whyUnserved(kind) == nil })
	if !s.hasLasted(len(unserved) > 0) {
		return nil
	}
	slices.SortFunc(unserved, func(a, b store.KindState) int { return strings.Compare(a.Name, b.Name) })
	names := make([]string, len(unserved))
	for i, kind := range unserved {
		names[i] = kind.Name
	}
	return fmt.Errorf("not serving %s. %s: %w", printable.Few(names), names[0], whyUnserved(unserved[0]))
}

func (s *Status) hasLasted(troubled bool) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !troubled {
		s.troubledSince = time.Time{}
	} else if s.troubledSince.IsZero() {
		s.troubledSince = time.Now()
	}
	return troubled && time.Since(s.troubledSince) >= s.Patience
}

var kindServed = prometheus.NewDesc(
	"cairn_kind_served", "1 if the leader lists and follows the kind's objects. A standby has no series.", []string{"kind"}, nil)

// Describe implements prometheus.Collector.
func (*Status) Describe(out chan<- *prometheus.Desc) { out <- kindServed }

// Collect implements prometheus.Collector.
func (s *Status) Collect(out chan<- prometheus.Metric) {
	if !isClosed(s.Leading) {
		return
	}
	for _, kind := range s.Kinds() {
		value := 0.0
		if isClosed(s.Started) && whyUnserved(kind) == nil {
			value = 1
		}
		out <- prometheus.MustNewConstMetric(kindServed, prometheus.GaugeValue, value, kind.Name)
	}
}

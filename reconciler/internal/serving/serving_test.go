package serving

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

func served(t *testing.T, status *Status) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(status))
	families, err := registry.Gather()
	require.NoError(t, err)
	series := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			series[metric.GetLabel()[0].GetValue()] = metric.GetGauge().GetValue()
		}
	}
	return series
}

func TestReadinessAndTheMetricFollowAReplicasLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		forbidden := errors.New("forbidden")
		kinds := []store.KindState{
			{Kind: store.Kind{Name: "SQSQueue"}, Listed: true},
			{Kind: store.Kind{Name: "New", NeverRead: true}, Failure: forbidden},
		}
		leading, started := make(chan struct{}), make(chan struct{})
		status := &Status{Leading: leading, Started: started, Patience: time.Minute}
		status.Kinds = func() []store.KindState { return slices.Clone(kinds) }
		afterPatience := func() error {
			assert.NoError(t, status.Check(nil))
			time.Sleep(status.Patience)
			return status.Check(nil)
		}
		assert.NoError(t, afterPatience(), "a standby")
		assert.Empty(t, served(t, status))

		close(leading)
		assert.ErrorContains(t, status.Check(nil), "first listings")
		assert.Equal(t, map[string]float64{"SQSQueue": 0, "New": 0}, served(t, status))

		close(started)
		assert.NoError(t, afterPatience(), "a kind that was never read")
		assert.Equal(t, map[string]float64{"SQSQueue": 1, "New": 0}, served(t, status))

		kinds[0].Failure = forbidden
		assert.Zero(t, served(t, status)["SQSQueue"])
		assert.EqualError(t, afterPatience(), "not serving SQSQueue. SQSQueue: forbidden")

		kinds[0].Failure = nil
		assert.NoError(t, status.Check(nil))
		kinds[0].Loading = true
		assert.ErrorContains(t, afterPatience(), "its first listing has not ended")
	})
}

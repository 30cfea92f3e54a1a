package resource

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// twin returns a second cluster with the same name, which reaches the same AWS account.
func (b *bench) twin() *bench {
	b.options.Writer = "first"
	other := *b
	other.cluster = newCluster()
	other.session = b.session
	other.options.Writer = "second"
	return &other
}

func (s *subject) delay() string {
	return fmt.Sprint(s.sim.Resources("")[0].Properties["DelaySeconds"])
}

func (s *subject) takeOver() {
	_, token, found := strings.Cut(s.ready().Message, v1alpha1.AnnotationTakeOver+"=")
	require.True(s, found, s.ready().Message)
	s.annotate(v1alpha1.AnnotationTakeOver, token)
}

// quarrel has a second cluster write another spec over the first's, until both have stopped.
func quarrel(b *bench) (first, second *subject) {
	twin := b.twin()
	first = b.queue("properties: {delaySeconds: 1}").untilReady()
	second = twin.queue("properties: {delaySeconds: 2}").untilReady()
	second.requireTold(eventTakenOver, "writer first")
	first.until(v1alpha1.ReasonClusterConflict)
	second.until(v1alpha1.ReasonClusterConflict)
	return first, second
}

func TestARestoredClusterWritesNothingUntilItsFirstEdit(t *testing.T) {
	onBench(t, func(b *bench) {
		twin := b.twin()
		b.queue("{}").untilReady()
		restored := twin.queue("{}").untilReady()
		require.Equal(b, 1, b.sim.Writes())
		require.Empty(b, restored.told(eventTakenOver))

		for _, spec := range []string{"properties: {delaySeconds: 1}", "properties: {delaySeconds: 2}"} {
			restored.edit(spec)
			restored.untilReady()
		}
		require.Len(b, restored.told(eventTakenOver), 1)
		require.Equal(b, []string{"second", "first"}, stored.WritersOf(stored.ReadRecord(restored.stack().Parameters)).IDs)
	})
}

func TestClustersThatTakeTurnsBothStopAndNeitherDeletes(t *testing.T) {
	onBench(t, func(b *bench) {
		first, second := quarrel(b)
		require.Equal(b, "2", first.delay(), "a dispute changes no resource")
		writes := b.sim.Writes()
		for _, s := range []*subject{first, second} {
			require.True(b, s.is(v1alpha1.ConditionStalled))
			s.edit("properties: {delaySeconds: 3}")
			s.until(v1alpha1.ReasonClusterConflict).requireSteady(time.Hour)
			s.delete()
			s.untilGone()
			s.requireTold(v1alpha1.ReasonClusterConflict, "left as it is")
		}
		require.Equal(b, writes, b.sim.Writes())
	})
}

func TestAPersonEndsADisputeOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		first, second := quarrel(b)
		first.takeOver()
		require.Equal(b, "1", first.untilReady().delay())

		// The second was not stopped, and so objects in its turn.
		second.edit("properties: {delaySeconds: 3}")
		second.until(v1alpha1.ReasonClusterConflict)
		first.until(v1alpha1.ReasonClusterConflict)
		require.Equal(b, "1", first.delay())

		second.delete()
		second.untilGone()
		first.takeOver()
		first.untilReady().delete()
		first.untilGone()
		require.Empty(b, b.sim.Resources(""))
	})
}

func TestATakeoverWithTheSameSpecIsToldOfOnBothSides(t *testing.T) {
	onBench(t, func(b *bench) {
		twin := b.twin()
		first := b.queue("{}").untilReady()
		twin.queue("properties: {delaySeconds: 2}").untilReady()
		first.edit("properties: {delaySeconds: 2}")
		first.untilReady().requireSteady(time.Hour)
		require.Len(b, first.told(eventTakenOver), 1)
		require.Contains(b, first.ready().Message, "writer second")
		require.Equal(b, 2, b.sim.Writes())
	})
}

package resource

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestARetainedStackIsAnnouncedAndCanBeAttachedAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("deletionPolicy: Retain").untilReady()
		s.events = nil
		s.delete()
		s.untilGone()
		require.Len(b, s.events, 2)
		require.Equal(b, "SQSQueue", s.events[0].about.Kind)
		require.Equal(b, v1alpha1.KindAccount, s.events[1].about.Kind, "a namespace that is going takes no Events")
		s.requireTold(eventRetained, s.stack().Name)

		b.queue("deletionPolicy: Retain").untilReady()
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestRetainCannotStopADeletionThatHasBegun(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("deletionPolicy: Delete").untilReady()
		b.sim.Hold(cfntest.Match{Action: "DeleteStack"})
		s.delete()
		s.until(v1alpha1.ReasonDeleting)
		s.edit("deletionPolicy: Retain")
		s.untilGone()
		require.Len(b, s.told(eventRetained), 1)
		s.requireTold(eventRetained, "cannot be stopped")
	})
}

func TestRetainClosesAnOpenChangeSet(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.apply("S3Bucket", "files", "{}").untilReady()
		s.edit("properties: {bucketName: other}")
		s.pass()
		require.Len(b, s.stack().ChangeSets, 1)
		s.delete()
		s.untilGone()
		require.Len(b, b.sim.Stacks(), 1)
		require.Empty(b, s.stack().ChangeSets)
	})
}

func TestAReleaseIsAnnouncedOnceThoughTheCacheStillHasTheObject(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("deletionPolicy: Retain").untilReady()
		s.delete()
		cached := s.object()
		s.untilGone()
		b.Put(cached)
		next, err := start(s.bare())
		require.NoError(b, err)
		require.Equal(b, gone{}, next)
	})
}

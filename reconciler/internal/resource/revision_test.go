package resource

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// editWorker makes a new revision the latest, and keeps the earlier ones.
func (b *bench) editWorker(timeout int, turn bool) string {
	earlier := b.Blueprints["Worker"].Revisions
	latest := b.serveWorker(timeout, turn)
	maps.Copy(b.Blueprints["Worker"].Revisions, earlier)
	return latest
}

func (b *bench) pauseWorker(paused bool) {
	rollout, err := resolve.ReadRollout(&v1alpha1.Blueprint{Spec: v1alpha1.BlueprintSpec{Rollout: &v1alpha1.Rollout{Paused: paused}}})
	require.NoError(b, err)
	b.Blueprints["Worker"].Rollout = rollout
}

func (s *subject) follows() v1alpha1.InstanceStatus { return *s.status().Blueprint }

const retained = "deletionPolicy: Retain"

func TestOnlyAFailureFromBeforeTheRevisionIsTheInstancesOwn(t *testing.T) {
	type history struct {
		before func(*subject)
		prior  string
	}
	each(t, map[string]history{
		"it was Ready":        {func(*subject) {}, ""},
		"its own edit failed": {func(s *subject) { s.edit(retained); s.until(v1alpha1.ReasonUpdateFailed) }, v1alpha1.ReasonUpdateFailed},
		"its own edit was under way": {func(s *subject) {
			s.edit(retained)
			require.True(s, s.follow(time.Minute, func() bool { return s.status().Operation != nil }))
		}, v1alpha1.ReasonUpdateFailed},
		"the last revision failed": {func(s *subject) { s.editWorker(45, true); s.until(v1alpha1.ReasonUpdateFailed) }, ""},
	}, func(b *bench, c history) {
		first := b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "{}").untilReady()
		mend := b.breakResources(cfntest.OnUpdate, "no")
		c.before(s)
		latest := b.editWorker(60, true)
		s.runFor(time.Minute)
		s.restart()
		s.until(v1alpha1.ReasonUpdateFailed)
		assert.Equal(b, v1alpha1.InstanceStatus{Revision: latest, AppliedRevision: first, Settling: true, PriorReason: c.prior}, s.follows())

		mend()
		assert.Equal(b, v1alpha1.InstanceStatus{Revision: latest, AppliedRevision: latest}, s.untilReady().follows())
	})
}

func TestAnUpdateThatIsOvertakenStillCountsAsApplied(t *testing.T) {
	onBench(t, func(b *bench) {
		b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "{}").untilReady()
		between := b.editWorker(45, true)
		require.True(b, s.follow(time.Minute, func() bool { return s.status().Operation != nil }))
		b.sim.Settle()
		b.breakResources(cfntest.OnUpdate, "no")
		b.editWorker(60, true)
		assert.Equal(b, between, s.until(v1alpha1.ReasonUpdateFailed).follows().AppliedRevision)
	})
}

func TestAPauseReturnsAFailingInstanceToWhatItsStackRuns(t *testing.T) {
	onBench(t, func(b *bench) {
		first := b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "{}").untilReady()
		mend := b.breakResources(cfntest.OnUpdate, "no")
		latest := b.editWorker(60, true)
		require.True(b, s.follow(time.Minute, func() bool { return s.status().Operation != nil }))
		writes := b.sim.Writes()
		b.pauseWorker(true)
		require.True(b, s.follow(10*time.Second, func() bool { return resolve.IsReady(s.object()) }), "without waiting for its retry")
		s.requireSteady(10 * time.Minute)
		assert.Equal(b, writes, b.sim.Writes())
		assert.Equal(b, v1alpha1.ReasonRolloutPaused, meta.FindStatusCondition(s.status().Conditions, v1alpha1.ConditionUpdatePending).Reason)

		mend()
		s.edit(retained)
		assert.Equal(b, first, s.untilReady().follows().AppliedRevision, "its own edit goes on")

		b.pauseWorker(false)
		assert.Equal(b, latest, s.untilReady().follows().AppliedRevision)
		assert.False(b, s.is(v1alpha1.ConditionUpdatePending))
	})
}

func TestNoAnnotationTakesAnInstancePastAPause(t *testing.T) {
	onBench(t, func(b *bench) {
		b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "suspend: false").untilReady()
		s.edit("suspend: true")
		// The Blueprint has lost the revision that the instance could return to.
		b.serveWorker(60, true)
		s.until(v1alpha1.ReasonSuspended)
		b.pauseWorker(true)
		s.edit("{}")
		s.annotate(v1alpha1.AnnotationGoAhead, "3")
		require.True(b, resolve.GoesAhead(s.object(), s.object().Generation))
		s.until(v1alpha1.ReasonWaitingForTurn)
		assert.Equal(b, 1, b.sim.Writes())
	})
}

func TestAnInstanceThatIsResumedNeedsAnotherTurn(t *testing.T) {
	onBench(t, func(b *bench) {
		b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "{}").untilReady()
		s.edit("suspend: true")
		b.editWorker(60, true)
		s.until(v1alpha1.ReasonSuspended)
		b.editWorker(60, false)
		s.edit("{}")
		s.until(v1alpha1.ReasonWaitingForTurn)
		assert.Equal(b, 1, b.sim.Writes())
	})
}

func TestASuspendedInstanceKeepsItsFailureOnlyForTheRevisionThatCausedIt(t *testing.T) {
	onBench(t, func(b *bench) {
		b.serveWorker(30, true)
		s := b.apply("Worker", "mail", "{}").untilReady()
		b.breakResources(cfntest.OnUpdate, "no")
		b.editWorker(45, true)
		s.until(v1alpha1.ReasonUpdateFailed)
		s.edit("suspend: true")
		assert.NotEmpty(b, s.until(v1alpha1.ReasonSuspended).status().Failure.Inputs)

		latest := b.editWorker(60, true)
		require.True(b, s.follow(time.Hour, func() bool { return s.follows().Revision == latest }))
		assert.Empty(b, s.status().Failure.Inputs)
	})
}

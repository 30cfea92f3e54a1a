package resource

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

func TestFollow(t *testing.T) {
	var taken string
	note := func(name string, next result) (result, error) {
		taken += name
		return next, nil
	}
	local := func(name string, next result) result {
		return localStep(func(*pass) (result, error) { return note(name, next) })
	}
	inAWS := awsStep(func(context.Context, *pass, cloud) (result, error) { return note("A", done{}) })
	a, b := local("a", done{}), local("b", done{})
	for name, c := range map[string]struct {
		steps             result
		onWorker, inLane  string
		ending            result
		wantsLane, urgent bool
	}{
		"a step's steps come first": {inOrder{local("x", inOrder{a, b}), a}, "xaba", "xaba", done{}, false, false},
		"an ending drops the rest":  {inOrder{inOrder{a, gone{}, b}, b}, "a", "a", gone{}, false, false},
		"a call to AWS":             {inOrder{a, inAWS, b}, "a", "aAb", deferred{}, true, true},
		"an aside":                  {inOrder{aside{step: inAWS}, b}, "b", "Ab", done{}, true, true},
		"in the background":         {inOrder{aside{step: inAWS, background: true}, b}, "b", "Ab", done{}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			newRun := func() *run {
				taken = ""
				return &run{pass: &pass{facts: decide.Facts{Object: &v1alpha1.Resource{}}}}
			}
			worker := newRun()
			ending, err := worker.follow(t.Context(), c.steps)
			require.NoError(t, err)
			require.Equal(t, []any{c.onWorker, c.ending, c.wantsLane, c.urgent}, []any{taken, ending, worker.wantsLane, worker.urgent})

			lane := newRun()
			lane.lane = func(*resolve.Placement) cloud { return nil }
			_, err = lane.follow(t.Context(), c.steps)
			require.NoError(t, err)
			require.Equal(t, c.inLane, taken)
			require.False(t, lane.wantsLane)
		})
	}
}

func TestARetryGivesWayToFirstTries(t *testing.T) {
	onBench(t, func(b *bench) {
		b.refuse("CreateStack", "ValidationError")
		s := b.queue("{}").until(v1alpha1.ReasonCreateFailed)
		s.change(func(object *v1alpha1.Resource) { object.Status.Failure.RetryAt = metav1.Now() })
		retry := s.onWorker()
		require.True(b, retry.wantsLane)
		require.False(b, retry.urgent)
	})
}

func TestCairnsOwnErrorIsReportedAndRetriedEverMoreSlowly(t *testing.T) {
	onBench(t, func(b *bench) {
		b.refusals[publish.ConfigMaps] = errServer
		s := b.queue("{}")
		s.mayFail = true
		s.until(v1alpha1.ReasonInternalError)
		require.Contains(b, s.ready().Message, "etcd is down")
		require.Len(b, s.failures, 1)
		require.ErrorIs(b, s.failures[0], errServer)
		require.Equal(b, 2*time.Second, s.pass())
		require.Equal(b, 4*time.Second, s.pass())

		clear(b.refusals)
		s.untilReady()
		b.refusals[publish.ConfigMaps] = errServer
		require.Equal(b, time.Second, s.pass())
		require.True(b, s.is(v1alpha1.ConditionReady), "a Ready object sits a hiccup out")
		s.until(v1alpha1.ReasonInternalError)
	})
}

func TestAPanicIsReportedWithItsTraceAndHidesNoOperation(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.mayFail = true
		s.execute(b.Context(), struct{ cloud }{})
		require.Equal(b, v1alpha1.ReasonInternalError, s.ready().Reason)
		require.NotNil(b, s.status().Operation)
		recovered, panicked := errors.AsType[*report.Panic](s.failures[0])
		require.True(b, panicked)
		require.Contains(b, recovered.Stack, "sendOperation")
		s.untilReady()
	})
}

func TestAStatusThatIsRefusedIsReplacedByTheError(t *testing.T) {
	onBench(t, func(b *bench) {
		b.beforeStatus = func(object *v1alpha1.Resource) error {
			if len(object.Status.Outputs) > 0 {
				return errors.New("the status is too large")
			}
			return nil
		}
		s := b.queue("{}")
		s.mayFail = true
		s.until(v1alpha1.ReasonInternalError)
		require.Contains(b, s.ready().Message, "too large")
	})
}

func TestALostRaceIsRetriedQuietly(t *testing.T) {
	onBench(t, func(b *bench) {
		b.beforeStatus = func(*v1alpha1.Resource) error { return errConflict }
		s := b.queue("suspend: true")
		require.Equal(b, time.Second, s.pass())
		require.Empty(b, s.events)
	})
}

func TestAnErrorWhileTidyingIsAnnouncedBesideTheOutcome(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		s.mayFail = true
		s.edit("properties: {colour: red}")
		b.refusals[publish.ConfigMaps] = errServer
		require.Equal(b, time.Second, s.pass())
		require.Equal(b, v1alpha1.ReasonInvalidSpec, s.ready().Reason)
		require.Len(b, s.failures, 1)
	})
}

func TestAShutdownIsNotReportedAsAFailure(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.renaming()
		before := s.status()
		stopped, stop := context.WithCancel(b.Context())
		stop()
		s.execute(stopped, b.session)
		require.Equal(b, before, s.status())
	})
}

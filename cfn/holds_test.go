package cfn_test

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

var localRole = cfn.Credentials{RoleARN: "arn:aws:iam::123456789012:role/team"}

// series keeps what a metrics registry would: the regions that have a measurement.
type series struct{ regions sync.Map }

func (*series) Call(string, string, string)         {}
func (s *series) Throttled(_, region string)        { s.regions.Store(region, true) }
func (s *series) Stacks(_, region string, _, _ int) { s.regions.Store(region, true) }
func (s *series) Forget(_, region string)           { s.regions.Delete(region) }

func (s *series) has(region string) bool {
	_, found := s.regions.Load(region)
	return found
}

// viewGoroutines counts the goroutines that feed views.
func viewGoroutines() int {
	traces := make([]byte, 1<<20)
	count := 0
	for trace := range strings.SplitSeq(string(traces[:runtime.Stack(traces, true)]), "\n\n") {
		if strings.Contains(trace, "cfn.(*view).") {
			count++
		}
	}
	return count
}

func TestClosingTheLastHoldStopsEverything(t *testing.T) {
	metrics := &series{}
	simulate(t, cfntest.Options{OperationTime: time.Hour}, cfn.Options{Observer: metrics}, func(w *world) {
		w.Close()
		w.Session = w.connect(localRole, cfntest.DefaultRegion)
		w.create(queue("cairn-a", 30), cfn.StatusCreateInProgress)
		elsewhere := w.In("eu-west-1")
		elsewhere.Quota()
		w.pass(time.Minute)
		require.True(w, metrics.has(cfntest.DefaultRegion) && metrics.has("eu-west-1"))
		require.NotZero(w, viewGoroutines())

		w.Close()
		w.sim.ResetCalls()
		for _, s := range []*cfn.Session{w.Session, elsewhere, w.In("eu-north-1")} {
			_, err := s.Stack("cairn-a")
			assert.ErrorIs(w, err, cfn.ErrClosed)
			assert.ErrorIs(w, s.Update(w.Context(), queue("cairn-a", 60)), cfn.ErrClosed)
			_, err = s.Secret(w.Context(), "shop/db")
			assert.ErrorIs(w, err, cfn.ErrClosed)
			s.Schedule(cfn.Job{ID: "late", Run: func(context.Context) { w.Error("a closed session ran a job") }})
		}
		w.pass(3 * time.Hour)
		assert.Empty(w, w.sim.Calls())
		assert.Zero(w, viewGoroutines())
		assert.Zero(w, w.pool.Kept())
		assert.False(w, metrics.has(cfntest.DefaultRegion) || metrics.has("eu-west-1"))

		w.Session = w.connect(localRole, cfntest.DefaultRegion)
		w.await("cairn-a", cfn.StatusCreateComplete)
	})
}

func TestConnectingAgainAndClosingThePreviousSessionCostsNothing(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		first := w.Session
		elsewhere := w.In("eu-west-1")
		elsewhere.Quota()
		w.pass(time.Second)
		proceed := make(chan struct{})
		var ran atomic.Int32
		for i := range 40 {
			first.Schedule(cfn.Job{ID: nameOf(i), Run: func(ctx context.Context) {
				<-proceed
				assert.NoError(w, ctx.Err())
				ran.Add(1)
			}})
		}

		w.sim.ResetCalls()
		w.Session = w.connect(cfn.Credentials{}, cfntest.DefaultRegion)
		first.Close()
		first.Close()
		elsewhere.Close()
		close(proceed)
		w.pass(time.Minute)
		assert.EqualValues(w, 40, ran.Load())
		assert.Equal(w, map[string]int{"GetCallerIdentity": 1}, w.sim.Counts())
		_, err := elsewhere.Stack("cairn-a")
		assert.NoError(w, err)
		require.NoError(w, first.Update(w.Context(), queue("cairn-a", 60)))
		w.await("cairn-a", cfn.StatusUpdateComplete)
	})
}

func TestAViewGoesOnWithTheCredentialsThatAreLeft(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: time.Minute}, cfn.Options{}, func(w *world) {
		w.load()
		w.create(queue("cairn-a", 30), cfn.StatusCreateInProgress)
		w.sim.Inject(cfntest.Fault{Hang: true, Times: 1})
		w.pass(3 * time.Second)

		role := w.connect(localRole, cfntest.DefaultRegion)
		w.sim.ResetCalls()
		w.Close()
		w.Session = role
		w.pass(10 * time.Minute)
		assert.True(w, w.is("cairn-a", cfn.StatusCreateComplete))
		assert.Equal(w, 1, w.changesOf(""), "no reload, and the read that was cut short is no trouble")
		require.NotEmpty(w, w.sim.Calls())
		for _, call := range w.sim.Calls() {
			assert.Contains(w, call.Caller, "assumed-role/team/")
		}
	})
}

func TestClosingEndsRunningJobsAndDropsWaitingOnes(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{QPS: 4}, func(w *world) {
		w.sim.Inject(cfntest.Fault{Hang: true})
		errs := make(chan error, 10)
		finish := make(chan struct{})
		old := w.Session
		for i := range cap(errs) {
			old.Schedule(cfn.Job{ID: nameOf(i), Run: func(ctx context.Context) {
				errs <- old.Update(context.WithoutCancel(ctx), queue(nameOf(i), 30))
				<-ctx.Done()
				<-finish
			}})
		}
		w.pass(2 * time.Second)
		old.Close()
		w.pass(time.Millisecond)
		require.Len(w, errs, 4, "one for each lane")
		assert.ErrorIs(w, <-errs, cfn.ErrClosed)

		var ran atomic.Bool
		w.connect(cfn.Credentials{}, cfntest.DefaultRegion).Schedule(cfn.Job{ID: nameOf(0), Run: func(context.Context) { ran.Store(true) }})
		w.pass(time.Second)
		assert.False(w, ran.Load(), "a job with that ID is still running")
		close(finish)
		w.pass(time.Second)
		assert.True(w, ran.Load())
		assert.Len(w, errs, 3)
	})
}

func TestAFailedConnectLeavesNothingBehind(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		w.Close()
		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "AssumeRole"}, Hang: true})
		ctx, cancel := context.WithTimeout(w.Context(), time.Second)
		defer cancel()
		_, err := w.pool.Hold(ctx, localRole, cfntest.DefaultRegion)
		require.Equal(w, cfn.Unavailable, cfn.ClassOf(err))
		w.pass(time.Hour)
		assert.Equal(w, 1, w.sim.Counts()["AssumeRole"])
		assert.Zero(w, w.pool.Kept())
	})
}

func TestAViewThatIsNotInUseStopsUntilItIsUsedAgain(t *testing.T) {
	metrics := &series{}
	inUse := func(_, region string) bool { return region == cfntest.DefaultRegion }
	simulate(t, cfntest.Options{}, cfn.Options{InUse: inUse, Observer: metrics}, func(w *world) {
		w.load()
		w.Session = w.In("eu-west-1")
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		for range 10 {
			w.pass(4 * time.Minute)
			require.True(w, w.is("cairn-a", cfn.StatusCreateComplete), "a view that is asked keeps running")
		}

		w.pass(11 * time.Minute)
		w.sim.ResetCalls()
		w.pass(time.Hour)
		require.NotEmpty(w, w.sim.Calls())
		for _, call := range w.sim.Calls() {
			assert.Equal(w, cfntest.DefaultRegion, call.Region)
		}
		assert.False(w, metrics.has("eu-west-1"))
		w.await("cairn-a", cfn.StatusCreateComplete)
		assert.True(w, metrics.has("eu-west-1"))
	})
}

func TestConnectGivesOneSessionThatLasts(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		first, err := w.pool.Connect(w.Context(), cfn.Credentials{}, cfntest.DefaultRegion)
		require.NoError(w, err)
		second, err := w.pool.Connect(w.Context(), cfn.Credentials{}, cfntest.DefaultRegion)
		require.NoError(w, err)
		assert.Same(w, first, second)
		assert.Same(w, first.In("eu-west-1"), second.In("eu-west-1"))

		first.Close()
		w.Close()
		_, err = second.Refresh(w.Context(), "cairn-a")
		assert.NoError(w, err)
	})
}

package cfn_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func (w *world) awaitTrouble(want cfn.Class) time.Duration {
	w.Helper()
	return w.until("trouble of class "+string(want), func() bool { return cfn.ClassOf(w.Trouble()) == want })
}

func TestTroubleIsKnownSoonAndSoIsItsEnd(t *testing.T) {
	faults := map[string]struct {
		fault         cfntest.Fault
		class         cfn.Class
		begins, lifts time.Duration
	}{
		"hang":      {cfntest.Fault{Hang: true}, cfn.Unavailable, 20 * time.Second, 7 * time.Second},
		"outage":    {cfntest.Fault{Code: "ServiceUnavailable"}, cfn.Unavailable, 5 * time.Second, 7 * time.Second},
		"throttled": {cfntest.Fault{Code: "Throttling"}, cfn.Throttled, time.Minute, 30 * time.Second},
		"expired":   {cfntest.Fault{Code: "ExpiredToken"}, cfn.BadCredentials, 2 * time.Second, 32 * time.Second},
	}
	// Each scene calls strike, and leaves a stack that ends in CREATE_COMPLETE.
	scenes := map[string]func(w *world, strike func()){
		"first load": func(w *world, strike func()) {
			w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
			w.start(cfn.Options{})
			strike()
		},
		"operation in flight": func(w *world, strike func()) {
			w.load()
			w.create(queue("cairn-a", 30), cfn.StatusCreateInProgress)
			strike()
		},
		"write from a quiet view": func(w *world, strike func()) {
			w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
			strike()
			w.Schedule(cfn.Job{Run: func(ctx context.Context) { assert.Error(w, w.Update(ctx, queue("cairn-a", 60))) }})
		},
	}
	for faultName, tc := range faults {
		for sceneName, scene := range scenes {
			t.Run(faultName+"/"+sceneName, func(t *testing.T) {
				simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
					var lift func()
					scene(w, func() { lift = w.sim.Inject(tc.fault) })
					assert.LessOrEqual(w, w.awaitTrouble(tc.class), tc.begins)

					w.pass(time.Minute)
					announced := w.changesOf("")
					w.pass(20 * time.Minute)
					assert.Equal(w, tc.class, cfn.ClassOf(w.Trouble()))
					assert.Equal(w, announced, w.changesOf(""), "trouble that lasts is announced once")

					lift()
					assert.LessOrEqual(w, w.awaitTrouble("")+w.await("cairn-a", cfn.StatusCreateComplete), tc.lifts)
				})
			})
		}
	}
}

func TestStackReportsTroubleOnlyWhereItsAnswerIsAwaited(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-settled", 30), cfn.StatusCreateComplete)
		w.create(queue("cairn-moving", 30), cfn.StatusCreateInProgress)
		w.sim.Inject(cfntest.Fault{Hang: true})
		w.awaitTrouble(cfn.Unavailable)
		_, err := w.Stack("cairn-moving")
		assert.Equal(w, w.Trouble(), err)
		assert.True(w, w.is("cairn-settled", cfn.StatusCreateComplete))

		w.start(cfn.Options{})
		w.awaitTrouble(cfn.Unavailable)
		_, err = w.Stack("cairn-settled")
		assert.Equal(w, w.Trouble(), err)
	})
}

func TestAFaultOfOneCallOrOneStackIsNoTrouble(t *testing.T) {
	for name, fault := range map[string]cfntest.Fault{
		"lost reply": {Match: cfntest.Match{Action: "CreateStack"}, LoseReply: true},
		"one stack":  {Match: cfntest.Match{Action: "DescribeStacks", Stack: "cairn-a"}, Code: "InternalFailure"},
		"denied":     {Match: cfntest.Match{Action: "DescribeStacks"}, Code: "AccessDenied"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
				w.load()
				w.sim.Inject(fault)
				_, err := w.Create(w.Context(), queue("cairn-a", 30))
				require.Equal(w, fault.LoseReply, err != nil)
				w.pass(4 * time.Minute)
				assert.NoError(w, w.Trouble())
				assert.Equal(w, 1, w.changesOf(""))
			})
		})
	}
}

func TestWaitingForTheLimiterIsNoTrouble(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{QPS: 0.05}, func(w *world) {
		w.createMany(5)
		assert.Equal(w, 1, w.changesOf(""))
	})
}

func TestTimeScaleShortensTheWaitForAWSDownToAFloor(t *testing.T) {
	for scale, want := range map[float64]struct{ overdue, timeout time.Duration }{
		0:    {10 * time.Second, 30 * time.Second},
		0.8:  {8 * time.Second, 24 * time.Second},
		0.01: {5 * time.Second, 15 * time.Second},
	} {
		simulate(t, fiveSeconds, cfn.Options{TimeScale: scale}, func(w *world) {
			w.load()
			id := w.create(queue("cairn-a", 30), cfn.StatusCreateInProgress)
			w.sim.Inject(cfntest.Fault{Hang: true})
			assert.Equal(w, time.Second+want.overdue, w.awaitTrouble(cfn.Unavailable), "the first poll comes after a second")
			start := time.Now()
			_, err := w.DetectDrift(w.Context(), id)
			assert.Equal(w, cfn.Unavailable, cfn.ClassOf(err))
			assert.Equal(w, want.timeout, time.Since(start))
		})
	}
}

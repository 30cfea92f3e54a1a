package cfn_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

var (
	fiveSeconds = cfntest.Options{OperationTime: 5 * time.Second}
	listing     = cfntest.Match{Action: "DescribeStacks", Unnamed: true}
)

func nameOf(i int) string { return "cairn-" + strconv.Itoa(i) }

// burst writes n stacks at the 100 a second that an operator can prepare, waits
// for them all, and returns the calls for each stack and the time taken.
func (w *world) burst(n int, want cfn.Status, write func(ctx context.Context, name string) error) (float64, time.Duration) {
	w.load()
	w.sim.ResetCalls()
	start := time.Now()
	for i := range n {
		w.Schedule(cfn.Job{ID: nameOf(i), Run: func(ctx context.Context) { assert.NoError(w, write(ctx, nameOf(i))) }})
		w.pass(10 * time.Millisecond)
	}
	for i := range n {
		w.await(nameOf(i), want)
	}
	calls := float64(len(w.sim.Calls())) / float64(n)
	took := time.Since(start)
	w.Logf("%d to %q: %.3f calls each, %s, %v", n, want, calls, took, w.sim.Counts())
	return calls, took
}

func (w *world) createMany(n int) (float64, time.Duration) {
	return w.burst(n, cfn.StatusCreateComplete, func(ctx context.Context, name string) error {
		_, err := w.Create(ctx, queue(name, 30))
		return err
	})
}

func TestAThousandStacksCostLittleMoreThanTheirWrites(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		calls, _ := w.createMany(1000)
		assert.Less(w, calls, 1.2)
		calls, _ = w.burst(1000, cfn.StatusUpdateComplete,
			func(ctx context.Context, name string) error { return w.Update(ctx, queue(name, 60)) })
		assert.Less(w, calls, 1.2)
		before, _ := w.Stack(nameOf(0))

		w.sim.ResetCalls()
		w.start(cfn.Options{})
		w.load()
		w.pass(4 * time.Minute)
		assert.Equal(w, map[string]int{"GetCallerIdentity": 1, "DescribeAccountLimits": 1, "DescribeStacks": 10}, w.sim.Counts())
		after, _ := w.Stack(nameOf(0))
		assert.Equal(w, before.Revision, after.Revision)
		w.pass(time.Hour)
		assert.Equal(w, 1, w.changesOf(""))
		assert.Zero(w, w.changesOf(nameOf(0)), "neither the first load nor a re-read is news about one stack")

		calls, _ = w.burst(1000, "", func(ctx context.Context, name string) error { return w.Delete(ctx, cfn.Deletion{Name: name}) })
		assert.Less(w, calls, 1.2)
	})
}

func TestAThousandCreatesFitInFiveCallsASecond(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: 5 * time.Second, RateLimit: 5}, cfn.Options{QPS: 5}, func(w *world) {
		_, simulated := w.createMany(1000)
		assert.Less(w, simulated, 300*time.Second)
	})
}

func TestTheLimiterFindsALimitThatItWasNotTold(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: 5 * time.Second, RateLimit: 5}, cfn.Options{QPS: 20}, func(w *world) {
		calls, _ := w.createMany(300)
		assert.Less(w, calls, 1.6)
	})
}

func TestALoneStackIsSeenWithinABeatAndThenLeftAlone(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: 5500 * time.Millisecond}, cfn.Options{QPS: 4}, func(w *world) {
		w.load()
		id := w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		truth, _ := w.sim.Stack(id)
		assert.LessOrEqual(w, time.Since(truth.Completed), time.Second)
		stack, _ := w.Stack("cairn-a")
		assert.Equal(w, truth.Outputs, stack.Outputs)
		assert.Equal(w, truth.Tags, stack.Tags)

		w.sim.ResetCalls()
		w.pass(4 * time.Minute)
		assert.Empty(w, w.sim.Calls())
	})
}

func TestASlowStackIsReadLessOften(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: 10 * time.Minute}, cfn.Options{}, func(w *world) {
		w.Pace("cairn-db", 10*time.Minute)
		w.create(queue("cairn-db", 30), cfn.StatusCreateComplete)
		assert.Less(w, w.sim.Counts()["DescribeStacks"], 40)
	})
}

func TestAnOperationFromBeforeARestartIsFollowed(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-a", 30), cfn.StatusCreateInProgress)
		w.start(cfn.Options{})
		assert.Less(w, w.await("cairn-a", cfn.StatusCreateComplete), 10*time.Second)
	})
}

func TestAWriteWhoseReplyIsLostIsFollowedAndNotRepeated(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.load()
		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, LoseReply: true})
		_, err := w.Create(w.Context(), queue("cairn-a", 30))
		assert.Equal(w, cfn.Unavailable, cfn.ClassOf(err))
		assert.Less(w, w.await("cairn-a", cfn.StatusCreateComplete), 10*time.Second)
		assert.Equal(w, 1, w.sim.Writes())
	})
}

func TestStaleReadsNeverTurnTheViewBack(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			simulate(t, cfntest.Options{OperationTime: 3 * time.Second, Seed: seed}, cfn.Options{Resync: 2 * time.Second}, func(w *world) {
				w.load()
				w.sim.Inject(cfntest.Fault{Stale: 10 * time.Second, Probability: 0.6})
				for range 2 {
					w.create(queue("cairn-a", 0), cfn.StatusCreateComplete)
					w.staysAt("0")
					for _, timeout := range []int{1, 2} {
						require.NoError(w, w.Update(w.Context(), queue("cairn-a", timeout)))
						w.until("the update", func() bool {
							stack, _ := w.Stack("cairn-a")
							return stack.Status == cfn.StatusUpdateComplete && stack.Parameters["Timeout"] == strconv.Itoa(timeout)
						})
						w.staysAt(strconv.Itoa(timeout))
					}
					require.NoError(w, w.Delete(w.Context(), cfn.Deletion{Name: "cairn-a"}))
					w.await("cairn-a", "")
					_, live := w.sim.Stack("cairn-a")
					require.False(w, live)
					w.staysAt("")
				}
			})
		})
	}
}

// staysAt checks that fresh reads keep showing a settled stack, or none for "".
func (w *world) staysAt(timeout string) {
	changes := w.changesOf("cairn-a")
	for range 8 {
		stack, err := w.Refresh(w.Context(), "cairn-a")
		require.NoError(w, err)
		if require.Equal(w, timeout == "", stack == nil); stack != nil {
			require.Equal(w, timeout, stack.Parameters["Timeout"])
			require.False(w, stack.Status.InProgress())
		}
		w.pass(200 * time.Millisecond)
	}
	require.Equal(w, changes, w.changesOf("cairn-a"))
}

func TestAStackDeletedBehindOurBackIsNoticed(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		require.NoError(w, w.sim.DeleteStack("cairn-a"))
		assert.LessOrEqual(w, w.await("cairn-a", ""), 5*time.Minute)
	})
}

func TestDeniedListingFallsBackToSingleReads(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-old", 30), cfn.StatusCreateComplete)
		w.sim.Inject(cfntest.Fault{Match: listing, Code: "AccessDenied"})
		w.start(cfn.Options{})
		_, err := w.Stack("cairn-old")
		require.ErrorIs(w, err, cfn.ErrNotLoaded)
		w.await("cairn-old", cfn.StatusCreateComplete)
		w.await("cairn-new", "")
		w.create(queue("cairn-new", 30), cfn.StatusCreateComplete)

		require.NoError(w, w.sim.DeleteStack("cairn-old"))
		assert.LessOrEqual(w, w.await("cairn-old", ""), 5*time.Minute)
	})
}

func TestAnUnreadableStackSaysWhyAndRecovers(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		allow := w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "DescribeStacks"}, Code: "AccessDenied"})
		w.until("the denial", func() bool {
			_, err := w.Stack("cairn-a")
			return cfn.ClassOf(err) == cfn.AccessDenied
		})
		w.pass(10 * time.Minute)
		assert.Less(w, w.sim.Counts()["DescribeStacks"], 30)
		allow()
		w.await("cairn-a", "")
	})
}

func TestTheViewReadsWithCredentialsThatWork(t *testing.T) {
	simulate(t, fiveSeconds, cfn.Options{}, func(w *world) {
		w.load()
		role := w.connect(cfn.Credentials{RoleARN: "arn:aws:iam::123456789012:role/team"}, cfntest.DefaultRegion)
		w.sim.RevokeKey("test")
		_, err := role.Create(w.Context(), queue("cairn-a", 30))
		require.NoError(w, err)
		w.await("cairn-a", cfn.StatusCreateComplete)
	})
}

func TestAHungRegionHoldsUpNoOther(t *testing.T) {
	simulate(t, cfntest.Options{}, cfn.Options{QPS: 4}, func(w *world) {
		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Region: "eu-west-1"}, Hang: true})
		hung := w.In("eu-west-1")
		errs := make(chan error, 50)
		for i := range cap(errs) {
			hung.Schedule(cfn.Job{ID: nameOf(i), Run: func(ctx context.Context) { errs <- hung.Update(ctx, queue(nameOf(i), 30)) }})
		}
		w.Schedule(cfn.Job{ID: "buggy", Run: func(context.Context) { panic("bug") }})
		w.createMany(1)
		assert.Empty(w, errs)
		assert.Equal(w, cfn.Unavailable, cfn.ClassOf(<-errs), "every call has a deadline")
	})
}

func TestQuotaCountsEveryStackAndAnnouncesRoom(t *testing.T) {
	simulate(t, cfntest.Options{StackQuota: 2}, cfn.Options{}, func(w *world) {
		_, err := w.Create(w.Context(), queue("foreign", 30))
		require.NoError(w, err)
		w.start(cfn.Options{})
		w.load()
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		used, limit := w.Quota()
		assert.Equal(w, []int{2, 2}, []int{used, limit})

		w.sim.ResetCalls()
		_, err = w.Create(w.Context(), queue("cairn-b", 30))
		assert.Equal(w, cfn.QuotaExceeded, cfn.ClassOf(err))
		assert.Equal(w, 1, w.sim.Writes(), "a quota is not throttling")
		w.pass(10 * time.Minute)
		assert.Zero(w, w.changesOf(cfn.QuotaFreed))

		require.NoError(w, w.sim.DeleteStack("foreign"))
		assert.LessOrEqual(w, w.until("room", func() bool { return w.changesOf(cfn.QuotaFreed) == 1 }), 30*time.Second)
		w.create(queue("cairn-b", 30), cfn.StatusCreateComplete)
		w.sim.SetStackQuota(3)
		assert.LessOrEqual(w, w.until("a higher quota", func() bool { return w.changesOf(cfn.QuotaFreed) == 2 }), 30*time.Second)
	})
}

func TestAnUnreadableQuotaBreaksNothing(t *testing.T) {
	simulate(t, cfntest.Options{StackQuota: 1}, cfn.Options{}, func(w *world) {
		w.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "DescribeAccountLimits"}, Code: "AccessDenied"})
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		used, limit := w.Quota()
		assert.Equal(w, []int{1, 0}, []int{used, limit})
		_, err := w.Create(w.Context(), queue("cairn-b", 30))
		require.Equal(w, cfn.QuotaExceeded, cfn.ClassOf(err))

		w.pass(2 * time.Minute)
		require.Zero(w, w.changesOf(cfn.QuotaFreed))
		require.NoError(w, w.Delete(w.Context(), cfn.Deletion{Name: "cairn-a"}))
		assert.Less(w, w.until("room", func() bool { return w.changesOf(cfn.QuotaFreed) == 1 }), 5*time.Second)
		assert.Equal(w, 1, w.sim.Counts()["DescribeAccountLimits"])
	})
}

func TestAnAnswerFromBeforeAStackWasMadeDoesNotEndItsDeletion(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: time.Second}, cfn.Options{Resync: time.Second}, func(w *world) {
		w.load()
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		w.sim.Inject(cfntest.Fault{Stale: 10 * time.Second})
		w.sim.Inject(cfntest.Fault{Fail: cfntest.OnDelete})
		require.NoError(w, w.Delete(w.Context(), cfn.Deletion{Name: "cairn-a"}))
		w.until("the failure", func() bool {
			require.False(w, w.is("cairn-a", ""))
			return w.is("cairn-a", cfn.StatusDeleteFailed)
		})
	})
}

func TestANewStacksDeletionIsSeenAsSoonAsAnOldOnes(t *testing.T) {
	simulate(t, cfntest.Options{OperationTime: time.Second}, cfn.Options{}, func(w *world) {
		w.create(queue("cairn-a", 30), cfn.StatusCreateComplete)
		require.NoError(w, w.Delete(w.Context(), cfn.Deletion{Name: "cairn-a"}))
		assert.LessOrEqual(w, w.await("cairn-a", ""), 2*time.Second)
	})
}

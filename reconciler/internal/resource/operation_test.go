package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestAnOperationIsSavedBeforeItIsSent(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		var sent, saved string
		b.sim.Hook(func(call cfntest.Call) {
			if call.Write {
				sent, saved = call.Input.Get("ClientRequestToken"), s.status().Operation.Token
			}
		}, nil)
		s.inLane()
		require.NotEmpty(b, sent)
		require.Equal(b, saved, sent)
	})
}

func TestTheLaneSendsWhatTheWorkerSaved(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		first := s.onWorker()
		require.True(b, first.wantsLane && first.urgent)
		require.Zero(b, b.sim.Writes(), "a shared worker never calls AWS")
		token := s.status().Operation.Token

		b.beforeStatus = func(*v1alpha1.Resource) error {
			require.Equal(b, 1, b.calls("CreateStack"), "the operation was saved a second time")
			return nil
		}
		s.inLane()
		require.Equal(b, 1, b.calls("CreateStack"))
		require.Equal(b, token, s.status().Operation.Token)
	})
}

func TestAnEditBetweenTheRunsMakesANewOperation(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.onWorker()
		first := s.status().Operation
		s.edit(slowQueue)
		s.inLane()
		require.NotEqual(b, first.Token, s.status().Operation.Token)
		s.untilReady()
		require.Contains(b, s.stack().Template, "VisibilityTimeout")
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestNothingIsSentUnlessItWasSavedForThisSpec(t *testing.T) {
	each(t, map[string]func(*subject) error{
		"the save fails": func(*subject) error { return errServer },
		"the object has been edited": func(s *subject) error {
			s.edit(slowQueue)
			return nil
		},
		"the reply has a field that the cache had dropped": func(s *subject) error {
			reread := s.object().DeepCopy()
			reread.Spec.Suspend = true
			s.Put(reread)
			return nil
		},
	}, func(b *bench, interfere func(*subject) error) {
		s := b.queue("{}")
		s.mayFail = true
		b.beforeStatus = func(*v1alpha1.Resource) error {
			b.beforeStatus = nil
			return interfere(s)
		}
		s.inLane()
		require.Nil(b, b.beforeStatus, "no save was tried")
		require.Zero(b, b.sim.Writes())
	})
}

func TestAnOperationThatWasNotSavedDoesNotReachStatusLater(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		s.edit(slowQueue)
		b.beforeStatus = func(*v1alpha1.Resource) error {
			b.beforeStatus = nil
			return errConflict
		}
		s.inLane()
		require.Nil(b, s.status().Operation)
	})
}

func TestALostReplyDoesNotRepeatTheWrite(t *testing.T) {
	onBench(t, func(b *bench) {
		b.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, LoseReply: true})
		b.queue("{}").untilReady()
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestARestartWaitsOutAnOperationThatMayHaveBeenSent(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}")
		s.onWorker()
		s.restart()
		s.runFor(unknownLag - time.Second)
		require.Zero(b, b.sim.Writes())
		s.untilReady()
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestAWriteThatAWSDidNotJudgeSaysWhyAndIsSentAgainSoon(t *testing.T) {
	type outage struct{ code, reason, says string }
	each(t, map[string]outage{
		"no answer":    {"ServiceUnavailable", v1alpha1.ReasonWaitingForAWS, "did not answer a request"},
		"expired keys": {"ExpiredToken", v1alpha1.ReasonAccessDenied, "expired or invalid"},
	}, func(b *bench, c outage) {
		mend := b.refuse("CreateStack", c.code)
		s := b.queue("{}").until(c.reason)
		s.runFor(5 * time.Minute)
		require.Contains(b, s.ready().Message, c.says)
		require.NotContains(b, s.ready().Message, "permission")
		require.Len(b, s.told(c.reason), 1, "the reason must not come and go")
		require.Nil(b, s.status().Failure, "an outage starts no back-off")

		mend()
		s.runFor(90 * time.Second)
		require.True(b, s.is(v1alpha1.ConditionReady))
	})
}

func TestAWriteThatMetExpiredKeysIsSentAgainAtOnceWithItsToken(t *testing.T) {
	onBench(t, func(b *bench) {
		mend := b.refuse("CreateStack", "ExpiredToken")
		s := b.queue("{}").until(v1alpha1.ReasonAccessDenied)
		token := s.status().Operation.Token
		mend()
		s.pass()
		require.Len(b, b.sim.Stacks(), 1)
		require.Equal(b, token, s.status().Operation.Token)
	})
}

func TestNothingIsSentThatWouldUseADependencyWhichIsGoing(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.queue("{}").untilReady()
		user := b.queueUser("")
		b.beforeStatus = func(*v1alpha1.Resource) error {
			b.beforeStatus = nil
			queue.delete()
			return nil
		}
		user.inLane()
		require.Equal(b, 1, b.calls("CreateStack"))
		require.Nil(b, user.status().Operation, "it must not hold the deletion up")
		user.until(v1alpha1.ReasonWaitingForReference)
	})
}

func TestAnOldOutageIsNotBlamedForANewOperation(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		mend := b.refuse("UpdateStack", "ExpiredToken")
		s.edit(slowQueue)
		s.until(v1alpha1.ReasonAccessDenied)
		mend()
		s.edit("{}")
		s.untilReady()

		s.edit(slowQueue)
		s.onWorker()
		require.Equal(b, v1alpha1.ReasonUpdating, s.ready().Reason)
	})
}

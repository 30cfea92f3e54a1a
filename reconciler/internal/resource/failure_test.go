package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

func TestARefusedWriteGivesItsCauseAndAdviceAndBacksOff(t *testing.T) {
	type refusal struct{ code, cause, reason, advice string }
	each(t, map[string]refusal{
		"invalid":       {"ValidationError", "bad template", v1alpha1.ReasonCreateFailed, retryAdvice},
		"no permission": {"AccessDenied", "not for you", v1alpha1.ReasonAccessDenied, permissionAdvice},
		"no room":       {"LimitExceededException", "Limit for stack has been exceeded", v1alpha1.ReasonQuotaExceeded, quotaAdvice},
		"a taken name":  {"ValidationError", "the queue already exists", v1alpha1.ReasonCreateFailed, "Choose another name"},
	}, func(b *bench, c refusal) {
		b.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Code: c.code, Message: c.cause})
		s := b.queue("{}").until(c.reason)
		require.True(b, s.is(v1alpha1.ConditionStalled))
		require.Contains(b, s.ready().Message, c.cause+". "+c.advice)
		require.Nil(b, s.status().Operation)
		s.runFor(10 * time.Second)
		require.Equal(b, 1, b.sim.Writes())
		s.runFor(10 * time.Second)
		require.Equal(b, 2, b.sim.Writes())
	})
}

func TestAChangeOfInputsEndsABackOff(t *testing.T) {
	each(t, map[string]func(*subject){
		"the spec":       func(s *subject) { s.edit(slowQueue) },
		"the annotation": func(s *subject) { s.annotate(v1alpha1.AnnotationReconcileAt, "now") },
		"the Account":    func(s *subject) { s.Accounts[v1alpha1.DefaultAccount].Generation++ },
	}, func(b *bench, change func(*subject)) {
		b.refuse("CreateStack", "ValidationError")
		s := b.queue("{}").until(v1alpha1.ReasonCreateFailed)
		change(s)
		require.True(b, s.onWorker().wantsLane)
		s.inLane()
		require.Equal(b, 2, b.sim.Writes())
		require.EqualValues(b, 1, s.status().Failure.Attempts)
	})
}

func TestRoomForAStackEndsABackOffOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		refusal := "Limit for stack has been exceeded"
		b.sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Code: "LimitExceededException", Message: refusal})
		s := b.queue("{}").until(v1alpha1.ReasonQuotaExceeded)
		b.roomFreed++
		s.runFor(5 * time.Second)
		require.Equal(b, 2, b.sim.Writes())
	})
}

func TestACauseThatPassesIsAFailureOnlyIfItLasts(t *testing.T) {
	onBench(t, func(b *bench) {
		p := b.queue("{}").bare()
		for range decide.PassingAttempts {
			noteFailure(p, v1alpha1.OperationCreate, "inputs", "", "Rate exceeded")
			require.False(b, failureOutcome(p, p.status.Failure).IsStalled())
			require.WithinDuration(b, p.now, p.status.Failure.RetryAt.Time, 30*time.Second)
		}
		noteFailure(p, v1alpha1.OperationCreate, "inputs", "", "Rate exceeded")
		require.True(b, failureOutcome(p, p.status.Failure).IsStalled())
	})
}

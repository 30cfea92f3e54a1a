package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve"
)

func TestAFailedCreateIsCleanedUpAndTriedAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		mend := b.breakResources(cfntest.OnCreate, "no capacity")
		s := b.queue("{}").until(v1alpha1.ReasonCreateFailed)
		require.Contains(b, s.ready().Message, "no capacity")
		s.runFor(2 * time.Minute)
		require.InDelta(b, 4, b.calls("CreateStack"), 1, "the tries are 15, 30 and 60 seconds apart")
		require.Len(b, s.told(v1alpha1.ReasonCreating), 1, "the cause stays on show while Cairn tries again")

		mend()
		s.untilReady()
		require.Nil(b, s.status().Failure)
	})
}

func TestAFailedUpdateKeepsTheOutputsAndEndsWhenTheEditIsReverted(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		outputs := s.status().Outputs
		b.breakResources(cfntest.OnUpdate, "too slow")
		s.edit(slowQueue)
		s.until(v1alpha1.ReasonUpdateFailed)
		require.Contains(b, s.ready().Message, "too slow")
		require.Equal(b, outputs, s.status().Outputs)

		s.edit("{}")
		s.untilReady()
		require.Equal(b, 1, b.calls("UpdateStack"))
	})
}

func TestAFailureWhoseEventsCannotBeRead(t *testing.T) {
	type unread struct{ code, reason, says string }
	each(t, map[string]unread{
		"for good, so the stack's status must do": {"AccessDenied", v1alpha1.ReasonCreateFailed, "ROLLBACK_COMPLETE"},
		"for now, so it waits":                    {"ServiceUnavailable", v1alpha1.ReasonWaitingForAWS, "the stack's events"},
		"with expired keys, so it waits":          {"ExpiredToken", v1alpha1.ReasonAccessDenied, "expired"},
	}, func(b *bench, c unread) {
		b.breakResources(cfntest.OnCreate, "no capacity")
		b.refuse("DescribeStackEvents", c.code)
		s := b.queue("{}").until(c.reason)
		require.Contains(b, s.ready().Message, c.says)
	})
}

func TestReferencesChangeOnlyOnceTheUpdateHasWorked(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.queue("{}").untilReady()
		user := b.queueUser("").untilReady()
		mend := b.breakResources(cfntest.OnUpdate, "not now")
		user.edit("{}")
		user.until(v1alpha1.ReasonUpdateFailed)
		require.Equal(b, []resolve.ID{user.id}, b.Referrers(queue.id))
		mend()
		user.untilReady()
		require.Empty(b, b.Referrers(queue.id))
	})
}

func TestARepairHandsItsBackOffOn(t *testing.T) {
	failure := &v1alpha1.Failure{Operation: v1alpha1.OperationRollBack, Attempts: 3}
	noteRepair(failure, v1alpha1.OperationCleanUp, v1alpha1.OperationCreate)
	require.Equal(t, v1alpha1.OperationRollBack, failure.Operation)
	noteRepair(failure, v1alpha1.OperationRollBack, v1alpha1.OperationUpdate)
	require.Equal(t, v1alpha1.OperationUpdate, failure.Operation)
	require.EqualValues(t, 3, failure.Attempts)
}

package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestASuspendedObjectWhoseStackRunsItsSpecIsReady(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		s.edit("suspend: true")
		require.True(b, s.until(v1alpha1.ReasonSuspended).is(v1alpha1.ConditionReady))
		s.edit("{suspend: true, " + slowQueue + "}")
		require.True(b, s.until(v1alpha1.ReasonSuspended).is(v1alpha1.ConditionStalled))
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestALiftedStackPolicyIsRestoredUntilThatWorks(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		policy := s.stack().Policy
		lifted := `{"Statement": [{"Effect": "Allow", "Action": "Update:*", "Principal": "*", "Resource": "*"}]}`
		require.NoError(b, b.session.SetPolicy(b.Context(), s.stack().ID, lifted))
		s.change(func(object *v1alpha1.Resource) { object.Status.Stack.PolicyLifted = true })

		mend := b.refuse("SetStackPolicy", "ServiceUnavailable")
		require.LessOrEqual(b, s.pass(), 10*time.Second)
		require.True(b, s.status().Stack.PolicyLifted)
		mend()
		s.pass()
		require.False(b, s.status().Stack.PolicyLifted)
		require.Equal(b, policy, s.stack().Policy)
	})
}

func TestASubscriptionThatCannotDeliverIsReadyAndWarnedOfOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		b.queue("{}").untilReady()
		b.apply("SNSTopic", "news", "{}").untilReady()
		spec := `properties: {protocol: sqs, topicArn: "$(SNSTopic/news/arn)", endpoint: "$(SQSQueue/jobs/arn)"}`
		s := b.apply("SNSSubscription", "feed", spec).untilReady()
		s.pass()
		require.Equal(b, []string{s.ready().Message}, s.told(eventUndeliverable))
	})
}

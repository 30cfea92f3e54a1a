package resource

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

// Specs of a queue. A change of the timeout is made in place, and a change of the name replaces the queue.
const (
	slowQueue    = "properties: {visibilityTimeout: 90}"
	namedQueue   = "properties: {queueName: first}"
	renamedQueue = "properties: {queueName: second}"
)

// queueUser is a queue whose stack depends on the queue jobs. An empty policy is the default.
func (b *bench) queueUser(policy v1alpha1.DeletionPolicy) *subject {
	return b.apply("SQSQueue", "user", fmt.Sprintf(`{deletionPolicy: %q, properties: {redrivePolicy: %s}}`, policy, redriveToJobs))
}

const redriveToJobs = `{deadLetterTargetArn: "$(SQSQueue/jobs/arn)", maxReceiveCount: 3}`

func TestCreateMakesOneProtectedStackAndThenRests(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		require.Equal(b, s.stack().ID, s.status().Stack.ID)
		require.Equal(b, b.sim.Resources(queueType)[0].ARN, s.status().Outputs["arn"])
		require.Contains(b, s.stack().Policy, "Deny")
		require.Nil(b, s.status().Operation)
		require.Zero(b, s.pass(), "a Ready object needs no timer")

		s.restart()
		s.requireSteady(time.Minute)
		require.Equal(b, 1, b.sim.Writes())
	})
}

func TestAnUpdateThatReplacesNothingIsOneWrite(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{}").untilReady()
		b.sim.ResetCalls()
		b.sim.Hook(func(call cfntest.Call) {
			assert.False(b, call.Input.Has("Tags.member.1.Key"), "unchanged tags could undo another cluster's takeover")
			assert.False(b, call.Input.Has("StackPolicyDuringUpdateBody"))
		}, nil)
		s.edit(slowQueue)
		s.until(v1alpha1.ReasonUpdating).untilReady()
		require.Equal(b, 1, b.sim.Writes())
		require.EqualValues(b, "90", b.sim.Resources(queueType)[0].Properties["VisibilityTimeout"])
	})
}

func TestAVanishedStackThatHeldNoDataIsMadeAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.apply("SNSTopic", "news", "{}").untilReady()
		first := s.status().Stack.ID
		require.NoError(b, b.sim.DeleteStack(first))
		s.until(v1alpha1.ReasonCreating).untilReady()
		require.NotEqual(b, first, s.status().Stack.ID)
		require.Len(b, s.told(v1alpha1.ReasonStackMissing), 1)
	})
}

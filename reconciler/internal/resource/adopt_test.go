package resource

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

const (
	oldQueueURL = "https://sqs.eu-west-1.amazonaws.com/123456789012/old"
	adoptsQueue = `{properties: {queueName: old}, adopt: {identifier: {queueUrl: "` + oldQueueURL + `"}}}`
)

func (b *bench) addOldQueue() {
	queue, err := b.sim.AddResource(cfntest.Place{}, queueType, map[string]any{"QueueName": "old"})
	require.NoError(b, err)
	require.Equal(b, oldQueueURL, queue.ID)
}

func TestAResourceIsImportedOnlyWithTheAccountsConsent(t *testing.T) {
	onBench(t, func(b *bench) {
		b.addOldQueue()
		s := b.queue(adoptsQueue).until(v1alpha1.ReasonNotAllowed)
		require.Zero(b, b.sim.Writes())

		b.accountSpec().Allow.Adopt = true
		s.untilReady()
		require.Equal(b, oldQueueURL, s.status().Outputs["id"])
		require.Len(b, b.sim.Resources(queueType), 1)
		require.Equal(b, 1, b.calls("DetectStackDrift"), "an import does not compare the resource with the spec")

		b.accountSpec().Allow.Adopt = false
		s.pass()
		require.True(b, s.is(v1alpha1.ConditionReady), "an adoption that is over needs no consent")
	})
}

func TestAReimportInStatusIsNoProofOfOwnership(t *testing.T) {
	onBench(t, func(b *bench) {
		b.addOldQueue()
		s := b.queue("{suspend: true}").until(v1alpha1.ReasonSuspended)
		s.change(func(object *v1alpha1.Resource) {
			object.Status.Stack.Reimport = &v1alpha1.Reimport{
				StackID:    "arn:aws:cloudformation:eu-west-1:123456789012:stack/" + object.Status.Stack.Name + "/1",
				Identifier: map[string]string{"QueueUrl": oldQueueURL},
			}
		})
		s.edit("properties: {queueName: old}")
		s.until(v1alpha1.ReasonNotAllowed)
		require.Zero(b, b.calls("CreateChangeSet"))
	})
}

func TestATakeoverOfNoStackMakesNone(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Adopt = true
		b.queue("adopt: {stack: cairn-missing}").until(v1alpha1.ReasonStackMissing)
		require.Zero(b, b.sim.Writes())
	})
}

func TestAClusterLetsGoOfAStackThatAnotherHasTakenOver(t *testing.T) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Adopt = true
		s := b.queue("deletionPolicy: Delete").untilReady()
		inFirstCluster := s.object()

		b.options.Cluster = "second"
		second := b.queue("{deletionPolicy: Delete, adopt: {stack: " + s.stack().Name + "}}").untilReady()
		require.Equal(b, "second", second.stack().Tags[v1alpha1.TagCluster])

		b.options.Cluster = resolvetest.Cluster
		b.store(inFirstCluster)
		s.until(v1alpha1.ReasonNotOwner)
		require.Contains(b, s.ready().Message, "has been taken over")
		s.delete()
		s.untilGone()
		require.Zero(b, b.calls("DeleteStack"))
		s.requireTold(v1alpha1.ReasonNotOwner, "left as it is")
	})
}

package resource

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// retainedUser returns a queue that a retained stack, whose object has gone, still depends on.
func (b *bench) retainedUser() *subject {
	queue := b.queue("deletionPolicy: Delete").untilReady()
	user := b.queueUser(v1alpha1.DeletionRetain).untilReady()
	user.delete()
	user.untilGone()
	require.Equal(b, []string{user.id.String()}, resolve.Marks(queue.object()))
	return queue
}

func TestWhatARetainedStackUsesIsRetainedToo(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.retainedUser()
		queue.delete()
		queue.untilGone()
		require.Len(b, b.sim.Stacks(), 2)
		queue.requireTold(eventRetained, "kept for the retained stacks of")
	})
}

func TestAMarkGoesOnlyOnceTheReferenceIsInStatus(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.retainedUser()
		user := b.queueUser(v1alpha1.DeletionRetain)
		b.beforeStatus = func(*v1alpha1.Resource) error { return errConflict }
		user.pass()
		require.NotEmpty(b, resolve.Marks(queue.object()))

		b.beforeStatus = nil
		user.untilReady()
		require.NotContains(b, queue.object().Annotations, v1alpha1.AnnotationRetainedFor)
	})
}

func TestAMarkGoesFromWhatTheStackNoLongerUses(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.retainedUser()
		b.apply("SQSQueue", "user", "{}").untilReady()
		require.Empty(b, resolve.Marks(queue.object()))
	})
}

// sharedQueue returns a queue, and an object of another namespace whose stack depends on it.
func (b *bench) sharedQueue(usersSpec string) (queue, user *subject) {
	queue = b.queue("{deletionPolicy: Delete, sharedWith: [web]}").untilReady()
	user = b.apply("SNSTopic", "user", usersSpec)
	moved := user.object().DeepCopy()
	delete(b.All, user.id)
	moved.Namespace = "web"
	user.id = resolve.IDOf(b.store(moved))
	return queue, user.untilReady()
}

func TestWithdrawingSharingEndsTheHold(t *testing.T) {
	each(t, map[string]string{
		"a reference": "properties: {displayName: $(shop/SQSQueue/jobs/queueName)}",
		"dependsOn":   "dependsOn: [{namespace: shop, kind: SQSQueue, name: jobs}]",
	}, func(b *bench, spec string) {
		queue, user := b.sharedQueue(spec)
		queue.delete()
		require.Contains(b, queue.until(v1alpha1.ReasonInUse).ready().Message, "take their namespace out of spec.sharedWith")

		queue.edit("deletionPolicy: Delete")
		user.restore()
		user.until(v1alpha1.ReasonNotAllowed)
		require.Contains(b, user.status().Stack.References, queue.id, "the stack's record still names the queue")
		queue.untilGone()
		require.Empty(b, b.sim.Resources(queueType))
	})
}

func TestAnotherNamespaceRetainsAnObjectOnlyWhileItIsShared(t *testing.T) {
	type order struct{ withdrawnFirst, withdrawnLast bool }
	each(t, map[string]order{
		"still shared": {}, "withdrawn before the mark": {withdrawnFirst: true}, "withdrawn after it": {withdrawnLast: true},
	}, func(b *bench, c order) {
		queue, user := b.sharedQueue("{deletionPolicy: Retain, properties: {displayName: $(shop/SQSQueue/jobs/queueName)}}")
		if c.withdrawnFirst {
			queue.edit("deletionPolicy: Delete")
		}
		user.delete()
		user.untilGone()
		require.Equal(b, c.withdrawnFirst, len(resolve.Marks(queue.object())) == 0)
		if c.withdrawnLast {
			queue.edit("deletionPolicy: Delete")
		}
		queue.delete()
		queue.untilGone()
		require.Equal(b, c == order{}, len(b.sim.Resources(queueType)) == 1)
	})
}

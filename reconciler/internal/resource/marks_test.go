package resource

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// retainedUser returns a queue that a retained stack, whose object has gone, still depends on.
func (b *bench) retainedUser() *subject {
	queue := b.queue("deletionPolicy: Delete").untilReady()
	user := b.queueUser(v1alpha1.DeletionRetain).untilReady()
	user.delete()
	user.untilGone()
	require.Equal(b, []string{user.id.String()}, marksOf(queue.object()))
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
		require.NotEmpty(b, marksOf(queue.object()))

		b.beforeStatus = nil
		user.untilReady()
		require.NotContains(b, queue.object().Annotations, v1alpha1.AnnotationRetainedFor)
	})
}

func TestAMarkGoesFromWhatTheStackNoLongerUses(t *testing.T) {
	onBench(t, func(b *bench) {
		queue := b.retainedUser()
		b.apply("SQSQueue", "user", "{}").untilReady()
		require.Empty(b, marksOf(queue.object()))
	})
}

func TestWithMark(t *testing.T) {
	require.Equal(t, []string{"a", "b"}, withMark([]string{"a"}, "b", true))
	require.Equal(t, []string{"a"}, withMark([]string{"a"}, "a", true))
	require.Equal(t, []string{"b"}, withMark([]string{"a", "b"}, "a", false))

	var marks []string
	for i := range 2 * maxRetainedFor {
		marks = withMark(marks, strconv.Itoa(i), true)
	}
	require.Len(t, marks, maxRetainedFor+1)
	for i := range 2 * maxRetainedFor {
		marks = withMark(marks, strconv.Itoa(i), false)
	}
	require.Equal(t, []string{"others"}, marks)
}

package store

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/internal/resolve"
)

func TestNamespacesTakeTurnsAndEachKeepsItsOrder(t *testing.T) {
	var queue FairQueue
	var order []string
	push := func(names ...string) {
		for _, name := range names {
			queue.Push(resolve.ID{Namespace: name[:1], Name: name})
		}
	}
	push("a1", "a2", "a3", "a4", "b1", "b2")
	order = append(order, queue.Pop().Name)
	push("c1")
	for queue.Len() > 0 {
		order = append(order, queue.Pop().Name)
	}
	assert.Equal(t, []string{"a1", "b1", "a2", "c1", "b2", "a3", "a4"}, order)
	assert.Empty(t, queue.waiting)
}

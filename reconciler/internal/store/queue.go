package store

import (
	"github.com/cairn-operator/cairn/internal/resolve"
)

// FairQueue gives namespaces turns, so that one namespace's thousand objects do not starve another's one.
// It is the storage of a client-go work queue, which does the locking and drops duplicates.
type FairQueue struct {
	turns   []string
	waiting map[string][]resolve.ID
	length  int
}

// Touch leaves an object that is added again in its place.
func (q *FairQueue) Touch(resolve.ID) {}

// Len is the number of objects waiting.
func (q *FairQueue) Len() int { return q.length }

// Push adds an object behind the others of its namespace.
func (q *FairQueue) Push(id resolve.ID) {
	if q.waiting == nil {
		q.waiting = map[string][]resolve.ID{}
	}
	if len(q.waiting[id.Namespace]) == 0 {
		q.turns = append(q.turns, id.Namespace)
	}
	q.waiting[id.Namespace] = append(q.waiting[id.Namespace], id)
	q.length++
}

// Pop takes the oldest object of the namespace whose turn it is.
func (q *FairQueue) Pop() resolve.ID {
	namespace := q.turns[0]
	ids := q.waiting[namespace]
	q.turns = q.turns[1:]
	q.length--
	if len(ids) == 1 {
		delete(q.waiting, namespace)
	} else {
		q.waiting[namespace] = ids[1:]
		q.turns = append(q.turns, namespace)
	}
	return ids[0]
}

package resource

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

type workQueue = workqueue.TypedRateLimitingInterface[resolve.ID]

// Queue holds the objects that are due a pass. Namespaces take turns, and each resolves one object at a time: that is the
// part of a pass whose cost an object chooses, so one namespace's dearest objects keep only one worker busy.
type Queue struct {
	workQueue

	mutex sync.Mutex
	lines map[string]*line
}

// line is the objects of one namespace that want to be resolved.
type line struct {
	// first is being resolved, or has been queued again for that.
	first   resolve.ID
	waiting []resolve.ID
	members sets.Set[resolve.ID]
}

// NewQueue returns an empty queue. Its rate limiter is unused, since each pass says itself when the next is due.
func NewQueue() *Queue {
	fair := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[resolve.ID]{Name: "resource", Queue: &store.FairQueue{}})
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[resolve.ID]{Queue: fair})
	limited := workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.DefaultTypedItemBasedRateLimiter[resolve.ID](), workqueue.TypedRateLimitingQueueConfig[resolve.ID]{DelayingQueue: delaying})
	return &Queue{workQueue: limited, lines: map[string]*line{}}
}

// Get waits for an object that is first in its namespace's line. Those that are not wait there, and not on a worker.
func (q *Queue) Get() (id resolve.ID, shutdown bool) {
	for {
		if id, shutdown = q.workQueue.Get(); shutdown || q.join(id) {
			return id, shutdown
		}
		q.workQueue.Done(id)
	}
}

// Done ends the pass that Get began.
func (q *Queue) Done(id resolve.ID) {
	q.resolved(id)
	q.workQueue.Done(id)
}

// join reports whether the object is first.
func (q *Queue) join(id resolve.ID) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	l := q.lines[id.Namespace]
	if l == nil {
		l = &line{first: id, members: sets.New(id)}
		q.lines[id.Namespace] = l
	}
	if !l.members.Has(id) {
		l.members.Insert(id)
		l.waiting = append(l.waiting, id)
	}
	return l.first == id
}

// resolved lets the next object of the namespace begin, while this one's pass goes on. It may be called more than once.
func (q *Queue) resolved(id resolve.ID) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	switch l := q.lines[id.Namespace]; {
	case l == nil || l.first != id:
	case len(l.waiting) == 0:
		delete(q.lines, id.Namespace)
	default:
		l.members.Delete(id)
		l.first, l.waiting = l.waiting[0], l.waiting[1:]
		q.Add(l.first)
	}
}

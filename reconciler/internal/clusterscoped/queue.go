package clusterscoped

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// gatherFor makes one pass of a burst of changes.
const gatherFor = 100 * time.Millisecond

// Queue lets the rest of the operator ask a controller for a pass. It is a source.Source, and its zero value is ready.
type Queue struct {
	mutex sync.Mutex
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Start implements source.Source.
func (q *Queue) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.queue = queue
	return nil
}

// Add asks for a pass soon. Before the controller starts it does nothing, since every object is then still to get its first.
func (q *Queue) Add(name string) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.queue != nil {
		q.queue.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Name: name}}, gatherFor)
	}
}

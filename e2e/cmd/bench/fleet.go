package main

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// writers is how many requests "at once" means.
const writers = 16

// queueKind is how one operator's users write a queue.
type queueKind struct {
	resource    schema.GroupVersionResource
	kind, ready string
	spec        func(name string, visibilityTimeout int64) map[string]any
}

// fleet is a lab's queues, followed by one watch.
type fleet struct {
	queueKind
	client dynamic.ResourceInterface

	mutex sync.Mutex
	// readyAt is the last generation at which each queue was ready.
	readyAt map[string]int64
	stalled sets.Set[string]
}

func (l *lab) newFleet(ctx context.Context) (*fleet, error) {
	client, err := dynamic.NewForConfig(l.cluster.Admin.Config)
	if err != nil {
		return nil, err
	}
	f := &fleet{
		queueKind: l.queues, client: client.Resource(l.queues.resource).Namespace(namespace),
		readyAt: map[string]int64{}, stalled: sets.New[string](),
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(client, f.resource, namespace, 0, nil, nil).Informer()
	handler := cache.ResourceEventHandlerFuncs{AddFunc: f.see, UpdateFunc: func(_, object any) { f.see(object) }}
	if _, err := informer.AddEventHandler(handler); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	l.cleanUps = append(l.cleanUps, func() error { stop(); return nil })
	go informer.RunWithContext(ctx)
	return f, l.await(ctx, func() (bool, error) { return informer.HasSynced(), nil })
}

func (f *fleet) see(value any) {
	object, ok := value.(*unstructured.Unstructured)
	if !ok {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// The peer has no observedGeneration. Its updates end when it comes to rest.
	observed, known, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	if isTrue(object, f.ready) && (!known || observed == object.GetGeneration()) {
		f.readyAt[object.GetName()] = object.GetGeneration()
	}
	if isTrue(object, v1alpha1.ConditionStalled) {
		f.stalled.Insert(object.GetName())
	}
}

func isTrue(object *unstructured.Unstructured, conditionType string) bool {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["type"] == conditionType {
			return condition["status"] == string(metav1.ConditionTrue)
		}
	}
	return false
}

// reached reports whether every queue has been ready at its wanted generation, and fails if any has ever stalled.
func (f *fleet) reached(generations []int64) (bool, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.stalled.Len() > 0 {
		return false, fmt.Errorf("%d queues have stalled, such as %s", f.stalled.Len(), sets.List(f.stalled)[0])
	}
	for i, generation := range generations {
		if f.readyAt[queueName(i)] < generation {
			return false, nil
		}
	}
	return true, nil
}

func queueName(i int) string { return fmt.Sprintf("queue-%05d", i) }

func (f *fleet) object(i int) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": f.resource.GroupVersion().String(), "kind": f.kind,
		"metadata": map[string]any{"name": queueName(i)}, "spec": f.spec(queueName(i), 30),
	}}
}

func (f *fleet) create(ctx context.Context, i int) (*unstructured.Unstructured, error) {
	return f.client.Create(ctx, f.object(i), metav1.CreateOptions{})
}

func (f *fleet) update(ctx context.Context, i int) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(map[string]any{"spec": f.spec(queueName(i), 60)})
	if err != nil {
		return nil, err
	}
	return f.client.Patch(ctx, queueName(i), types.MergePatchType, patch, metav1.PatchOptions{})
}

// roll writes every queue at once, and waits until all are ready.
func (l *lab) roll(ctx context.Context, f *fleet, size int, write func(context.Context, int) (*unstructured.Unstructured, error)) error {
	generations := make([]int64, size)
	err := atOnce(ctx, size, func(ctx context.Context, i int) error {
		object, err := write(ctx, i)
		if err == nil {
			generations[i] = object.GetGeneration()
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.await(ctx, func() (bool, error) { return f.reached(generations) })
}

func atOnce(ctx context.Context, n int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

package harness

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// WatchVersions starts to watch a kind in the namespace, for a test of what must never be said, not even for a moment.
// The returned function gives every version of its objects since then, up to those that the API server has now.
func (e *Env) WatchVersions(kind string) func() []v1alpha1.Resource {
	e.t.Helper()
	start := e.list(kind)
	// A plain watch may be closed when its reader falls behind.
	watcher, err := watchtools.NewRetryWatcherWithContext(e.t.Context(), start.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return e.User.Client.Watch(ctx, start.DeepCopy(), &client.ListOptions{Namespace: e.Namespace, Raw: &options})
		},
	})
	require.NoError(e.t, err)
	e.t.Cleanup(watcher.Stop)

	var mutex sync.Mutex
	var events []watch.Event
	go func() {
		for event := range watcher.ResultChan() {
			mutex.Lock()
			events = append(events, event)
			mutex.Unlock()
		}
	}()
	seen := func() (versions []unstructured.Unstructured) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, event := range events {
			require.NotEqual(e.t, watch.Error, event.Type, "the watch on %s ended: %v", kind, event.Object)
			versions = append(versions, *event.Object.(*unstructured.Unstructured))
		}
		return versions
	}

	return func() (resources []v1alpha1.Resource) {
		e.t.Helper()
		present := e.list(kind).Items
		e.Eventually("the watch on "+kind+" to catch up", func() bool { return holdsVersions(slices.Concat(start.Items, seen()), present) })
		require.NoError(e.t, json.Unmarshal([]byte(JSON(e.t, seen())), &resources))
		require.NotEmpty(e.t, resources, "the watch on %s saw nothing", kind)
		return resources
	}
}

func holdsVersions(seen, wanted []unstructured.Unstructured) bool {
	versions := map[string]bool{}
	for _, object := range seen {
		versions[object.GetResourceVersion()] = true
	}
	return !slices.ContainsFunc(wanted, func(object unstructured.Unstructured) bool { return !versions[object.GetResourceVersion()] })
}

func (e *Env) list(kind string) *unstructured.UnstructuredList {
	e.t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(Object("", kind, "").GroupVersionKind().GroupVersion().WithKind(kind + "List"))
	require.NoError(e.t, e.User.Client.List(e.t.Context(), list, client.InNamespace(e.Namespace)))
	return list
}

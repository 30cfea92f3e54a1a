package blueprint

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// wavesOf finds the wave of each instance's namespace. One that the cache has yet to show is in the last until it does.
func (c *Controller) wavesOf(ctx context.Context, rules *resolve.Rollout, instances []*v1alpha1.Resource) (map[string]int, error) {
	waves := map[string]int{}
	for _, instance := range instances {
		if _, known := waves[instance.Namespace]; known || rules.Waves() == 1 {
			continue
		}
		namespace := store.NamespaceMetadata()
		err := c.Registry.cache.Get(ctx, client.ObjectKey{Name: instance.Namespace}, namespace, client.UnsafeDisableDeepCopy)
		switch {
		case apierrors.IsNotFound(err):
			waves[instance.Namespace] = rules.WaveOf(nil)
		case err != nil:
			return nil, fmt.Errorf("reading the namespace %s: %w", instance.Namespace, err)
		default:
			waves[instance.Namespace] = rules.WaveOf(&namespace.ObjectMeta)
		}
	}
	return waves, nil
}

// withWaves lists the Blueprints to which a namespace's labels matter.
func (r *Registry) withWaves(context.Context, client.Object) (requests []reconcile.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name, e := range r.byName {
		if e.Rollout.Waves() > 1 {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Name: name}})
		}
	}
	return requests
}

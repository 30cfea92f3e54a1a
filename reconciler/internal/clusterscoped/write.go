package clusterscoped

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
)

// patch sends what differs in an object's metadata, provided that nothing else has changed it.
func (r *Reconciler[T]) patch(ctx context.Context, before, object T) error {
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	data, err := patch.Data(object)
	if err != nil {
		return err
	}
	return r.write(object, func(loose client.Object) error {
		return r.Client.Patch(ctx, loose, client.RawPatch(patch.Type(), data))
	})
}

func (r *Reconciler[T]) updateStatus(ctx context.Context, object T) error {
	return r.write(object, func(loose client.Object) error { return r.Client.Status().Update(ctx, loose) })
}

// write takes only the resource version from a reply, which holds whatever the cache could not decode.
func (r *Reconciler[T]) write(object T, send func(client.Object) error) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	loose := &unstructured.Unstructured{Object: fields}
	loose.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(r.Kind))
	loose.SetAnnotations(wire.Unmarked(object.GetAnnotations()))
	if err := send(loose); err != nil {
		return err
	}
	object.SetResourceVersion(loose.GetResourceVersion())
	return nil
}

package guardmap

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/guards"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// AddTo has a manager run the controller.
func (c *Controller) AddTo(mgr manager.Manager, names metadata.Interface) error {
	configMaps := func(ctx context.Context, q queue) error {
		err := c.queue.Start(ctx, q)
		for _, namespace := range c.Namespaces {
			go c.follow(ctx, names.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace))
		}
		return err
	}
	b := builder.ControllerManagedBy(mgr).Named("guards").WatchesRawSource(source.Func(configMaps))
	if c.Publish {
		edited := predicate.Or[client.Object](predicate.LabelChangedPredicate{}, predicate.AnnotationChangedPredicate{})
		b = b.Watches(store.NamespaceMetadata(), &handler.EnqueueRequestForObject{}, builder.WithPredicates(edited)).
			Watches(&v1alpha1.Account{}, handler.Funcs{
				CreateFunc: func(ctx context.Context, e event.CreateEvent, _ queue) {
					// At the start every namespace gets a pass anyway.
					if !e.IsInInitialList {
						c.wakeAll(ctx)
					}
				},
				UpdateFunc: func(ctx context.Context, e event.UpdateEvent, _ queue) {
					if differs(e.ObjectOld.(*v1alpha1.Account), e.ObjectNew.(*v1alpha1.Account)) {
						c.wakeAll(ctx)
					}
				},
				DeleteFunc: func(ctx context.Context, _ event.DeleteEvent, _ queue) { c.wakeAll(ctx) },
			})
	}
	return b.Complete(c)
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func differs(old, now *v1alpha1.Account) bool {
	return old.UID != now.UID || old.Generation != now.Generation || old.Status.AccountID != now.Status.AccountID ||
		now.DeletionTimestamp != nil
}

func (c *Controller) wakeAll(ctx context.Context) {
	all := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NamespaceList"}}
	// This fails only while namespaces are still to be listed, and each of them then gets its first pass.
	_ = c.Cache.List(ctx, all, client.UnsafeDisableDeepCopy)
	for _, namespace := range all.Items {
		c.queue.Add(namespace.Name)
	}
}

// follow asks for a pass when a ConfigMap of the name changes. With nothing to publish, it stops after one listing.
func (c *Controller) follow(ctx context.Context, configMaps metadata.ResourceInterface) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	named := func(options metav1.ListOptions) metav1.ListOptions {
		options.FieldSelector = "metadata.name=" + guards.ConfigMapName
		return options
	}
	changed := func(configMap *metav1.PartialObjectMetadata) { c.queue.Add(configMap.Namespace) }
	store.Follow(ctx, store.Source{
		Name: guards.ConfigMapName,
		List: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return configMaps.List(ctx, named(options))
		},
		Watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return configMaps.Watch(ctx, named(options))
		},
	}, store.Sink[*metav1.PartialObjectMetadata]{
		Put: changed, Remove: changed,
		Reset: func(all []*metav1.PartialObjectMetadata) {
			for _, configMap := range all {
				changed(configMap)
			}
			if c.Publish {
				// A listing does not show which were deleted before it.
				c.wakeAll(ctx)
			} else {
				stop()
			}
		},
	})
}

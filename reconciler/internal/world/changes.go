package world

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

// ObjectChanged takes news from the store.
func (w *World) ObjectChanged(change store.Change) {
	if !change.Own {
		w.Board.Wake(change.ID)
	}
	subjects := []wake.Subject{wake.Object(change.ID)}
	if resolve.ListingDiffers(change.Old, change.New) {
		subjects = append(subjects, wake.Listing(change.ID.Kind, change.ID.Namespace))
	}
	for _, dependency := range slices.Concat(resolve.Uses(change.Old), resolve.Uses(change.New)) {
		subjects = append(subjects, wake.Referrers(dependency))
	}
	for _, object := range []*v1alpha1.Resource{change.Old, change.New} {
		if source, claims := resolve.MovedFrom(object); claims {
			subjects = append(subjects, wake.Claimants(source))
		}
	}
	w.Board.Changed(subjects...)
	if resolve.HasStack(change.Old) && !resolve.HasStack(change.New) {
		w.Accounts.LostStack(change.Old.Status.Stack.Account)
	}
	w.Blueprints.InstancesChanged(change.ID.Kind)
}

// KindChanged takes news from the store.
func (w *World) KindChanged(kind string) {
	w.Board.Changed(wake.Kind(kind), wake.AllKinds())
	w.Blueprints.InstancesChanged(kind)
}

// TargetChanged takes news from the publisher. The owner is set if it has something to repair.
func (w *World) TargetChanged(target, owner resolve.ID) {
	w.Board.Changed(wake.Core(target))
	if owner != (resolve.ID{}) {
		w.Board.Wake(owner)
	}
}

// StackChanged is cfn.Options.OnChange.
func (w *World) StackChanged(accountID, region, name string) {
	switch name {
	case "":
		w.Board.AllChanged(wake.AnyStack(accountID, region))
	case cfn.QuotaFreed:
		subject := wake.Quota(accountID, region)
		w.mutex.Lock()
		if w.roomFreed == nil {
			w.roomFreed = map[wake.Subject]int{}
		}
		w.roomFreed[subject]++
		w.mutex.Unlock()
		w.Board.Changed(subject)
	default:
		w.Board.Changed(wake.Stack(accountID, region, name))
	}
}

// Sighted is sightings.Options.OnAnswer.
func (w *World) Sighted(key sightings.Key) { w.Board.Changed(wake.Sighting(key.String())) }

// StacksAreRead is cfn.Options.InUse.
func (w *World) StacksAreRead(accountID, region string) bool {
	return w.Board.IsRead(wake.AnyStack(accountID, region))
}

// FollowCache takes news of namespaces and Accounts from the manager's cache. The registry also tells of an edited
// Account, but only after AWS has answered. An edit that withdraws a permission must not wait for that.
func (w *World) FollowCache(ctx context.Context, informers cache.Informers) error {
	namespaceDiffers := func(old, now metav1.Object) bool {
		return !maps.Equal(old.GetLabels(), now.GetLabels()) || !maps.Equal(old.GetAnnotations(), now.GetAnnotations())
	}
	accountDiffers := func(old, now metav1.Object) bool {
		return old.GetUID() != now.GetUID() || old.GetGeneration() != now.GetGeneration()
	}
	return errors.Join(
		w.followInformer(ctx, informers, store.NamespaceMetadata(), wake.Namespace, namespaceDiffers),
		w.followInformer(ctx, informers, &v1alpha1.Account{}, wake.Account, accountDiffers),
	)
}

func (w *World) followInformer(
	ctx context.Context, informers cache.Informers, kind client.Object,
	subject func(name string) wake.Subject, differs func(old, now metav1.Object) bool,
) error {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	changed := func(object any) {
		if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
			w.Board.Changed(subject(name.Name))
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		DeleteFunc: changed,
		UpdateFunc: func(old, now any) {
			if differs(old.(metav1.Object), now.(metav1.Object)) {
				changed(now)
			}
		},
	})
	return err
}

// FollowCore takes news of the ConfigMaps, Secrets, Services and ServiceAccounts that the publisher does not follow. It
// keeps nothing: a pass reads what it needs from the API server.
func (w *World) FollowCore(ctx context.Context, names metadata.Interface, namespaces []string) {
	for _, resource := range []string{publish.ConfigMaps, publish.Secrets, publish.Services, publish.ServiceAccounts} {
		changed := func(object *metav1.PartialObjectMetadata) {
			w.Board.Changed(wake.Core(resolve.ID{Kind: resource, Namespace: object.Namespace, Name: object.Name}))
		}
		sink := store.Sink[*metav1.PartialObjectMetadata]{
			Put: changed, Remove: changed,
			Reset: func([]*metav1.PartialObjectMetadata) { w.Board.AllChanged(wake.AnyCore(resource)) },
		}
		for _, namespace := range namespaces {
			client := names.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(namespace)
			go store.Follow(ctx, store.NamesSource(client, resource, "!"+v1alpha1.LabelPublished), sink)
		}
	}
}

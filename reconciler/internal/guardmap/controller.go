// Package guardmap keeps, in each namespace that an Account selects, the ConfigMap that shows developers their guards.
package guardmap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/guards"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/clusterscoped"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

const (
	eventGuardsNotPublished = "GuardsNotPublished"
	// retryAfter is for a refusal, such as a quota's, whose end wakes nobody.
	retryAfter = time.Minute
)

var errTaken = errors.New("it exists without the label " + guards.Label + ", so Cairn leaves it alone; rename or delete it")

// Controller has one pass for each namespace.
type Controller struct {
	Cluster string
	// Publish is false if the ConfigMaps are only to be removed, so that no plan trusts what is no longer kept.
	Publish bool
	// Namespaces are those that are served. It holds "" if all are.
	Namespaces []string
	// Cache holds the Accounts, and the metadata of namespaces.
	Cache      client.Reader
	ConfigMaps coreclient.ConfigMapsGetter
	Reporter   report.Reporter
	Scale      pace.Scale

	queue clusterscoped.Queue
}

// Reconcile implements reconcile.Reconciler. It reports a pass's errors itself.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	namespace := request.Name
	if !slices.Contains(c.Namespaces, namespace) && !slices.Contains(c.Namespaces, metav1.NamespaceAll) {
		return reconcile.Result{}, nil
	}
	err := c.pass(ctx, namespace)
	about := &corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: guards.ConfigMapName}
	switch {
	case err == nil, ctx.Err() != nil, apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return reconcile.Result{}, nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		// Someone else wrote or deleted it first.
		return reconcile.Result{RequeueAfter: c.Scale.Of(time.Second)}, nil
	case errors.Is(err, errTaken), apierrors.IsForbidden(err), apierrors.IsInvalid(err):
		// A tenant can cause these, so they do not count as Cairn's own errors.
		c.Reporter.Announce(about, report.Event{
			Warning: true, Reason: eventGuardsNotPublished, Message: "cairn plan cannot see this namespace's guards: " + err.Error(),
		})
	default:
		c.Reporter.Failed(about, err)
	}
	return reconcile.Result{RequeueAfter: c.Scale.Of(retryAfter)}, nil
}

func (c *Controller) pass(ctx context.Context, name string) (err error) {
	defer report.Recover(&err)
	if !c.Publish {
		return c.write(ctx, name, nil)
	}
	namespace := store.NamespaceMetadata()
	if err := c.Cache.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil || namespace.DeletionTimestamp != nil {
		return client.IgnoreNotFound(err)
	}
	var accounts v1alpha1.AccountList
	if err := c.Cache.List(ctx, &accounts, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Accounts: %w", err)
	}
	// An Account that could not be read whole may have lost its selector, and would then be shown to every namespace.
	present := slices.DeleteFunc(accounts.Items, func(a v1alpha1.Account) bool {
		return clusterscoped.IsReleased(&a) || wire.Refusal(&a) != nil
	})
	return c.write(ctx, name, guards.Of(c.Cluster, &namespace.ObjectMeta, present))
}

// write makes the ConfigMap hold what is wanted, or removes it if that is nil.
func (c *Controller) write(ctx context.Context, namespace string, wanted *guards.Guards) error {
	configMaps := c.ConfigMaps.ConfigMaps(namespace)
	live, err := configMaps.Get(ctx, guards.ConfigMapName, metav1.GetOptions{})
	switch {
	case client.IgnoreNotFound(err) != nil:
	case wanted == nil && (err != nil || live.Labels[guards.Label] == ""):
		err = nil
	case err != nil:
		labels := map[string]string{guards.Label: "true", "app.kubernetes.io/managed-by": "cairn"}
		fresh := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: guards.ConfigMapName, Labels: labels}, Data: wanted.Data()}
		_, err = configMaps.Create(ctx, fresh, metav1.CreateOptions{})
	case live.Labels[guards.Label] == "":
		err = errTaken
	case wanted != nil && maps.Equal(live.Data, wanted.Data()):
	case wanted == nil || ptr.Deref(live.Immutable, false):
		// The deletion of one that is still wanted sets off the pass that makes it again.
		unchanged := &metav1.Preconditions{UID: &live.UID, ResourceVersion: &live.ResourceVersion}
		err = configMaps.Delete(ctx, live.Name, metav1.DeleteOptions{Preconditions: unchanged})
	default:
		live.Data, live.BinaryData = wanted.Data(), nil
		_, err = configMaps.Update(ctx, live, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("the ConfigMap %s: %w", guards.ConfigMapName, err)
	}
	return nil
}

package crds

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/internal/printable"
)

// annotationNeverRead marks a CRD that was installed by an operator with no right to list its objects. None of them can
// have a stack, so the kind holds up no deletion. The first operator that lists it takes the mark off.
const annotationNeverRead = "cairn.dev/never-read"

// Installed holds, by name, the annotations of the CRDs that this operator keeps up to date.
type Installed map[string]map[string]string

// Install creates or upgrades the core CRDs and those of the kinds. It returns once kubectl can find the new ones, so
// that an apply can follow `helm install --wait`.
func (c *Client) Install(ctx context.Context, kinds []catalog.Entry, log logr.Logger) (Installed, error) {
	list, err := c.list(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	run := installation{Client: c, log: log, live: map[string]map[string]string{}, installed: Installed{}, added: sets.New[string]()}
	for _, item := range list.Items {
		run.live[item.Name] = item.Annotations
	}
	for _, definition := range crd.Core() {
		if err := run.install(ctx, definition); err != nil {
			return nil, err
		}
	}
	if err := run.install(ctx, crd.Leftover()); err != nil {
		log.Error(err, "Going on without the CRD of Leftover, which lists what stays in AWS")
		run.added.Delete(crd.Leftover().Name)
	}
	for _, entry := range kinds {
		if err := run.installKind(ctx, entry.Kind); err != nil {
			return nil, err
		}
	}
	run.awaitDiscovery(ctx)
	return run.installed, nil
}

type installation struct {
	*Client
	log logr.Logger
	// live holds the annotations of the CRDs that were there before.
	live      map[string]map[string]string
	installed Installed
	added     sets.Set[string]
}

func (i *installation) installKind(ctx context.Context, kind string) error {
	t, known := catalog.ByKind(kind)
	if !known {
		return fmt.Errorf("there is no kind %s", kind)
	}
	if _, maybeTaken := i.live[BlueprintCRD(kind)]; maybeTaken {
		other, err := i.Get(ctx, BlueprintCRD(kind))
		if err != nil {
			return err
		}
		if IsEstablished(other) && other.Spec.Names.Kind == kind {
			i.log.Info("Not installing a kind whose name a Blueprint already has", "kind", kind, "crd", other.Name)
			return nil
		}
	}
	definition := crd.ForType(t)
	if _, exists := i.live[definition.Name]; !exists {
		// Rights are checked before the API server looks for the kind.
		if _, err := i.listOne(ctx, definition); apierrors.IsForbidden(err) {
			definition.Annotations[annotationNeverRead] = "true"
		}
	}
	err := i.install(ctx, definition)
	if _, exists := i.live[definition.Name]; exists && apierrors.IsInvalid(err) {
		i.log.Error(err, "Leaving a CRD that someone else wrote, and that cannot be made Cairn's. Delete it to have the kind", "kind", kind)
		return nil
	}
	return err
}

func (i *installation) install(ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition) error {
	i.installed[definition.Name] = definition.Annotations
	live, exists := i.live[definition.Name]
	if !exists {
		i.added.Insert(definition.Name)
	}
	if compare(live, definition.Annotations) != older {
		return nil
	}
	if _, err := i.Apply(ctx, definition); !errors.Is(err, ErrNewer) {
		return err
	}
	return nil
}

func (i *installation) awaitDiscovery(ctx context.Context) {
	missing := i.added
	if missing.Len() == 0 {
		return
	}
	server := discovery.NewDiscoveryClient(i.rest)
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		// Another group's failure leaves ours in the answer.
		_, lists, _ := server.ServerGroupsAndResources()
		for _, list := range lists {
			for _, resource := range list.APIResources {
				missing.Delete(resource.Name + "." + path.Dir(list.GroupVersion))
			}
		}
		return missing.Len() == 0, nil
	})
	if err != nil && ctx.Err() == nil {
		i.log.Info("Going on without CRDs that the API server does not list yet", "crds", printable.Few(sets.List(missing)))
	}
}

// AwaitCore waits for the CRDs that the operator cannot start without.
func (c *Client) AwaitCore(ctx context.Context) error {
	for _, definition := range crd.Core() {
		err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			live, err := c.definitions.Get(ctx, definition.Name, metav1.GetOptions{})
			return err == nil && IsEstablished(live), err
		})
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("the CRD %s is not installed: run `cairn crds --kinds default | kubectl apply -f -`, or start with --install-crds",
				definition.Name)
		} else if err != nil {
			return fmt.Errorf("waiting for the CRD %s: %w", definition.Name, err)
		}
	}
	return nil
}

package resource

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/world"
)

var (
	errConflict = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("the object has been modified"))
	errServer   = apierrors.NewInternalError(errors.New("etcd is down"))
)

// cluster is Kubernetes in memory. It implements surroundings, objectWriter and targetWriter.
type cluster struct {
	*resolvetest.World
	version  int
	unlisted store.Unlisted
	wanted   []string
	// unseen are the objects with an edit that the watch has yet to bring.
	unseen []resolve.ID

	session *cfn.Session
	// sighting answers an observed object.
	sighting func(sightings.Ask) sightings.Answer
	// roomFreed is Quota.Freed. Only a test raises it.
	roomFreed int

	// beforeStatus may refuse a write to status, and statuses has every one that was made.
	beforeStatus func(*v1alpha1.Resource) error
	statuses     []v1alpha1.ResourceStatus

	targets map[resolve.ID]target
	// refusals answer writes to targets, by their resource.
	refusals map[string]error

	// leftovers are by name. beforeLeftover may refuse a write of one.
	leftovers      map[string]*v1alpha1.Leftover
	beforeLeftover func() error
}

type target struct {
	owner resolve.ID
	data  map[string]string
}

func newCluster() *cluster {
	return &cluster{
		World: resolvetest.New(), targets: map[resolve.ID]target{}, refusals: map[string]error{}, leftovers: map[string]*v1alpha1.Leftover{},
	}
}

func (c *cluster) store(object *v1alpha1.Resource) *v1alpha1.Resource {
	c.version++
	object.ResourceVersion = strconv.Itoa(c.version)
	c.Put(object)
	if object.DeletionTimestamp != nil && len(object.Finalizers) == 0 {
		delete(c.All, resolve.IDOf(object))
	}
	return object
}

func (c *cluster) update(sent *v1alpha1.Resource, change func(*v1alpha1.Resource) error) (*v1alpha1.Resource, error) {
	live := c.All[resolve.IDOf(sent)].DeepCopy()
	if live == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, sent.Name)
	}
	if live.ResourceVersion != sent.ResourceVersion {
		return nil, errConflict
	}
	if err := change(live); err != nil {
		return nil, err
	}
	return c.store(live), nil
}

func (c *cluster) UpdateStatus(_ context.Context, object *v1alpha1.Resource) (*v1alpha1.Resource, error) {
	if c.beforeStatus != nil {
		if err := c.beforeStatus(object); err != nil {
			return nil, err
		}
	}
	return c.update(object, func(live *v1alpha1.Resource) error {
		// JSON drops empty lists and parts of a second, as the API server does.
		text, err := json.Marshal(object.Status)
		live.Status = v1alpha1.ResourceStatus{}
		err = errors.Join(err, json.Unmarshal(text, &live.Status))
		c.statuses = append(c.statuses, live.Status)
		return err
	})
}

func (c *cluster) Patch(_ context.Context, object *v1alpha1.Resource, patch store.MetadataPatch) (*v1alpha1.Resource, error) {
	return c.update(object, func(live *v1alpha1.Resource) error {
		if patch.Finalizers != nil {
			live.Finalizers = *patch.Finalizers
		}
		for name, value := range patch.Annotations {
			delete(live.Annotations, name)
			if value != nil {
				metav1.SetMetaDataAnnotation(&live.ObjectMeta, name, *value)
			}
		}
		return nil
	})
}

func (c *cluster) Search(matches func(*v1alpha1.Resource) bool) []resolve.ID {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(c.All), resolve.CompareIDs), func(id resolve.ID) bool { return !matches(c.All[id]) })
}

func (c *cluster) Referrers(id resolve.ID) []resolve.ID {
	return c.Search(func(other *v1alpha1.Resource) bool { return slices.Contains(resolve.Uses(other), id) })
}

func (c *cluster) Claimants(source resolve.ID) (found []*v1alpha1.Resource) {
	for _, id := range c.Search(func(other *v1alpha1.Resource) bool { from, _ := resolve.MovedFrom(other); return from == source }) {
		found = append(found, c.All[id])
	}
	return found
}

func (c *cluster) View(*resolve.Placement) world.View {
	return view{c.session, c.roomFreed}
}
func (c *cluster) AccountUID(name string) types.UID { return types.UID(name) }
func (c *cluster) Unlisted() store.Unlisted         { return c.unlisted }
func (c *cluster) Wanted() []string                 { return c.wanted }
func (c *cluster) Want([]resolve.Output)            {}
func (c *cluster) WatchTarget(resolve.ID)           {}
func (c *cluster) SetDependencies([]resolve.ID)     {}

func (c *cluster) Sighting(_ *resolve.Placement, ask sightings.Ask) sightings.Answer {
	return c.sighting(ask)
}

func (c *cluster) HasUnseenEdit(object *v1alpha1.Resource) (bool, error) {
	return slices.Contains(c.unseen, resolve.IDOf(object)), nil
}

type view struct {
	*cfn.Session
	freed int
}

func (v view) Quota() world.Quota {
	used, limit := v.Session.Quota()
	return world.Quota{Used: used, Limit: limit, Freed: v.freed}
}

func inShop(resource, name string) resolve.ID {
	return resolve.ID{Kind: resource, Namespace: namespace, Name: name}
}

func (c *cluster) Write(_ context.Context, owner *v1alpha1.Resource, id resolve.ID, content publish.Content, _ func()) error {
	if err := c.refusals[id.Kind]; err != nil {
		return err
	}
	c.targets[id] = target{resolve.IDOf(owner), maps.Clone(content.Data)}
	return nil
}

func (c *cluster) Digest(id resolve.ID) string { return fmt.Sprint(c.targets[id]) }

func (c *cluster) Prune(_ context.Context, owner *v1alpha1.Resource, keep []resolve.ID) error {
	maps.DeleteFunc(c.targets, func(id resolve.ID, t target) bool {
		return t.owner == resolve.IDOf(owner) && id.Kind != publish.ServiceAccounts && !slices.Contains(keep, id)
	})
	return nil
}

func (c *cluster) HandOver(_ context.Context, from, to *v1alpha1.Resource) error {
	for id, t := range c.targets {
		if t.owner == resolve.IDOf(from) {
			c.targets[id] = target{resolve.IDOf(to), t.data}
		}
	}
	return nil
}

func (c *cluster) Bind(ctx context.Context, role *v1alpha1.Resource, binding publish.Binding) (publish.Bound, error) {
	content := publish.Content{Data: map[string]string{"role": binding.RoleARN}}
	return publish.InTime, c.Write(ctx, role, inShop(publish.ServiceAccounts, binding.Name), content, nil)
}

func (c *cluster) Unbind(_ context.Context, _ *v1alpha1.Resource, name string) error {
	delete(c.targets, inShop(publish.ServiceAccounts, name))
	return nil
}

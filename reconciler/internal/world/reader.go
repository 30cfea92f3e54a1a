package world

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/account"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Reader is the world as one pass reads it. It implements resolve.World.
type Reader struct {
	world *World
	ctx   context.Context
	self  resolve.ID
	reads wake.Reads
	// An Account, ConfigMap or Secret is read once, so that one pass sees one version of it.
	accounts map[string]*account.State
	data     map[resolve.ID]map[string]string
}

// Begin starts an object's pass.
func (w *World) Begin(ctx context.Context, id resolve.ID) *Reader {
	return &Reader{
		world: w, ctx: ctx, self: id, reads: w.Board.Begin(id),
		accounts: map[string]*account.State{}, data: map[resolve.ID]map[string]string{},
	}
}

// End stops the wake-ups for whatever earlier passes read and this one did not.
func (r *Reader) End() { r.reads.End() }

// Namespace implements resolve.World.
func (r *Reader) Namespace(name string) (*metav1.ObjectMeta, error) {
	r.reads.Add(wake.Namespace(name))
	namespace := store.NamespaceMetadata()
	err := r.world.Cache.Get(r.ctx, client.ObjectKey{Name: name}, namespace, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		// A pass asks only for a namespace that holds an object. So it exists, and the cache is behind.
		return nil, fmt.Errorf("the namespace %s is %w", name, resolve.ErrLoading)
	}
	return &namespace.ObjectMeta, err
}

// Account implements resolve.World.
func (r *Reader) Account(name string) (*resolve.Account, error) {
	state, read := r.accounts[name]
	if !read {
		r.reads.Add(wake.Account(name))
		var err error
		if state, err = r.world.Accounts.Find(r.ctx, name); err != nil {
			return nil, err
		}
		r.accounts[name] = state
	}
	if state == nil {
		return nil, nil
	}
	return &state.Account, nil
}

// AccountUID returns the UID of an Account, or "".
func (r *Reader) AccountUID(name string) types.UID {
	if account, _ := r.Account(name); account == nil {
		return ""
	}
	return r.accounts[name].UID
}

// Blueprint implements resolve.World.
func (r *Reader) Blueprint(kind string) (*resolve.Blueprint, error) {
	r.reads.Add(wake.Blueprint(kind))
	return r.world.Blueprints.Find(r.ctx, kind)
}

// Data implements resolve.World. It asks the API server, since other people's ConfigMaps and Secrets are not cached.
func (r *Reader) Data(source reference.Source, namespace, name string) (map[string]string, error) {
	id := resolve.ID{Kind: publish.ConfigMaps, Namespace: namespace, Name: name}
	if source == reference.Secret {
		id.Kind = publish.Secrets
	}
	if data, read := r.data[id]; read {
		return data, nil
	}
	r.reads.Add(wake.Core(id))
	data, err := publish.Read(r.ctx, r.world.Core, id)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	r.data[id] = data
	return data, nil
}

// Kind implements resolve.World.
func (r *Reader) Kind(name string) (resolve.Kind, error) {
	r.reads.Add(wake.Kind(name))
	state := r.world.Objects.KindState(name)
	kind := resolve.Kind{Installed: state.Served, FromBlueprint: state.Group == v1alpha1.BlueprintGroup, Loading: state.Loading}
	// Through an outage of the API server, what was last seen will do.
	if state.Failure != nil && (!state.Listed || apierrors.IsForbidden(state.Failure)) {
		kind.Unreadable = state.Failure.Error()
	}
	return kind, nil
}

// Object implements resolve.World.
func (r *Reader) Object(id resolve.ID) (*v1alpha1.Resource, error) {
	r.reads.Add(wake.Object(id))
	if object := r.world.Objects.Get(id); object != nil {
		return object, nil
	}
	r.reads.Add(wake.Kind(id.Kind))
	if r.world.Objects.KindState(id.Kind).Loading {
		return nil, fmt.Errorf("the kind %s is %w", id.Kind, resolve.ErrLoading)
	}
	// The listing may have ended since the first look.
	return r.world.Objects.Get(id), nil
}

// HasUnseenEdit asks the API server whether an object that this pass has read has been edited since.
func (r *Reader) HasUnseenEdit(object *v1alpha1.Resource) (bool, error) {
	return r.world.Objects.HasUnseenEdit(r.ctx, object)
}

// Objects implements resolve.World.
func (r *Reader) Objects(kind, namespace string) []*v1alpha1.Resource {
	r.reads.Add(wake.Listing(kind, namespace))
	return r.world.Objects.List(kind, namespace)
}

// Dependencies implements resolve.World. It asks for no wake-up, since a search for a cycle can reach every object. None
// is needed: the object whose edit closes a cycle finds it, and its new status wakes the member that refers to it.
func (r *Reader) Dependencies(id resolve.ID) []resolve.ID {
	r.world.mutex.Lock()
	defer r.world.mutex.Unlock()
	return r.world.dependencies[id]
}

// Pending implements resolve.World. The operator does not look ahead.
func (*Reader) Pending(string, reference.Reference) bool { return false }

// Referrers lists, in order, the objects whose stacks depend on one.
func (r *Reader) Referrers(id resolve.ID) []resolve.ID {
	r.reads.Add(wake.Referrers(id))
	return r.world.Objects.Referrers(id)
}

// Claimants lists, in order, the objects that name one in spec.movedFrom.
func (r *Reader) Claimants(source resolve.ID) []*v1alpha1.Resource {
	r.reads.Add(wake.Claimants(source))
	return r.world.Objects.Claimants(source)
}

// Unlisted names the kinds whose objects Referrers cannot know of.
func (r *Reader) Unlisted() store.Unlisted {
	r.reads.Add(wake.AllKinds())
	return r.world.Objects.Unlisted()
}

// Search lists the objects that match, and wakes this one when any of them changes. One that comes to match later does not.
func (r *Reader) Search(matches func(*v1alpha1.Resource) bool) []resolve.ID {
	var candidates []resolve.ID
	r.world.Objects.Each(func(object *v1alpha1.Resource) {
		if matches(object) {
			candidates = append(candidates, resolve.IDOf(object))
		}
	})
	slices.SortFunc(candidates, resolve.CompareIDs)
	return slices.DeleteFunc(candidates, func(id resolve.ID) bool {
		object, _ := r.Object(id)
		return object == nil || !matches(object)
	})
}

// Wanted lists the outputs that other objects have asked this one for.
func (r *Reader) Wanted() []string {
	r.reads.Add(wake.Wanted(r.self))
	r.world.mutex.Lock()
	defer r.world.mutex.Unlock()
	return r.world.wanted[r.self]
}

// Want asks other objects for outputs that their stacks predate.
func (r *Reader) Want(outputs []resolve.Output) {
	for _, output := range outputs {
		r.world.want(output)
	}
}

// SetDependencies shows other objects' passes what this one waits for.
func (r *Reader) SetDependencies(dependencies []resolve.ID) {
	r.world.setDependencies(r.self, dependencies)
}

// WatchTarget wakes this object when a target changes. Call it before the publisher reads one that may be someone else's.
func (r *Reader) WatchTarget(id resolve.ID) { r.reads.Add(wake.Core(id)) }

package store

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// Change is one object's old and new state. Either may be nil.
type Change struct {
	ID       resolve.ID
	Old, New *v1alpha1.Resource
	// Own is true if the only change is a write made through the store.
	Own bool
}

// Objects holds the objects of every served kind. It sees its own writes at once, so a pass never acts on a status
// older than one that it saved. The objects that it returns are shared: copy one before changing it.
type Objects struct {
	client     client
	namespaces []string
	onChange   func(Change)
	onKind     func(kind string)

	mutex     sync.RWMutex
	kinds     map[string]*served
	referrers map[resolve.ID]sets.Set[resolve.ID]
}

// NewObjects returns an empty store for the given namespaces; "" stands for all. onKind is told when a kind's state
// changes. Neither function may block.
func NewObjects(
	config *rest.Config, httpClient *http.Client, namespaces []string, onChange func(Change), onKind func(string),
) (*Objects, error) {
	c, err := newClient(config, httpClient)
	return &Objects{
		client: c, namespaces: namespaces, onChange: onChange, onKind: onKind,
		kinds: map[string]*served{}, referrers: map[resolve.ID]sets.Set[resolve.ID]{},
	}, err
}

// origin is the round of a kind in which a request began.
type origin struct {
	served *served
	round  int
}

func (o *Objects) isCurrent(from origin) bool {
	return o.kinds[from.served.Name] == from.served && from.round == from.served.round
}

// route is how an object reached the store.
type route int

const (
	byWatch route = iota
	byListing
	byReply
)

func (o *Objects) put(from origin, route route, seen *v1alpha1.Resource) {
	id := resolve.IDOf(seen)
	o.mutex.Lock()
	old, current := from.served.objects[id], o.isCurrent(from)
	object := old
	switch {
	case route != byReply && current:
		object = merge(old, seen, route == byListing)
	// The reply to a write can arrive after the object's deletion.
	case route == byReply && o.kinds[id.Kind] == from.served && old != nil && old.UID == seen.UID:
		object = merge(old, seen, current)
	}
	if object == old {
		o.mutex.Unlock()
		return
	}
	from.served.objects[id] = object
	o.index(id, old, object)
	o.mutex.Unlock()
	o.onChange(Change{ID: id, Old: old, New: object, Own: route == byReply && reflect.DeepEqual(old.Spec, object.Spec)})
}

// merge returns the better of two readings of an object, or a mix of them. One generation can read differently under two
// schemas. A request that began just now has the newer schema, and a watch may not.
func merge(old, seen *v1alpha1.Resource, newerSchema bool) *v1alpha1.Resource {
	if old == nil || old.UID != seen.UID {
		return seen
	}
	sameGeneration := old.Generation == seen.Generation
	switch {
	case newer(seen, old):
		if sameGeneration && !newerSchema {
			seen.Spec = old.Spec
		}
		return seen
	case sameGeneration && newerSchema && !reflect.DeepEqual(old.Spec, seen.Spec):
		mixed := *old
		mixed.Spec = seen.Spec
		return &mixed
	default:
		return old
	}
}

func newer(object, than *v1alpha1.Resource) bool {
	order, err := resourceversion.CompareResourceVersion(object.ResourceVersion, than.ResourceVersion)
	return order > 0 || err != nil && object.ResourceVersion != than.ResourceVersion
}

func (o *Objects) remove(from origin, id resolve.ID) {
	o.mutex.Lock()
	old := from.served.objects[id]
	if old == nil || !o.isCurrent(from) {
		o.mutex.Unlock()
		return
	}
	delete(from.served.objects, id)
	o.index(id, old, nil)
	o.mutex.Unlock()
	o.onChange(Change{ID: id, Old: old})
}

func (o *Objects) index(id resolve.ID, old, object *v1alpha1.Resource) {
	for _, dependency := range resolve.References(old) {
		if o.referrers[dependency].Delete(id).Len() == 0 {
			delete(o.referrers, dependency)
		}
	}
	for _, dependency := range resolve.References(object) {
		if o.referrers[dependency] == nil {
			o.referrers[dependency] = sets.New[resolve.ID]()
		}
		o.referrers[dependency].Insert(id)
	}
}

// Get returns an object, or nil.
func (o *Objects) Get(id resolve.ID) *v1alpha1.Resource {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	if s := o.kinds[id.Kind]; s != nil {
		return s.objects[id]
	}
	return nil
}

// Referrers lists, in order, the objects whose stacks depend on this one.
func (o *Objects) Referrers(id resolve.ID) []resolve.ID {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	return slices.SortedFunc(maps.Keys(o.referrers[id]), resolve.CompareIDs)
}

// List returns, in order, the objects of a kind in a namespace, or in all for "".
func (o *Objects) List(kind, namespace string) []*v1alpha1.Resource {
	var found []*v1alpha1.Resource
	o.mutex.RLock()
	if s := o.kinds[kind]; s != nil {
		for id, object := range s.objects {
			if namespace == "" || id.Namespace == namespace {
				found = append(found, object)
			}
		}
	}
	o.mutex.RUnlock()
	slices.SortFunc(found, func(a, b *v1alpha1.Resource) int { return resolve.CompareIDs(resolve.IDOf(a), resolve.IDOf(b)) })
	return found
}

// Each visits every object. The visitor must not call the store.
func (o *Objects) Each(visit func(*v1alpha1.Resource)) {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	for _, s := range o.kinds {
		for _, object := range s.objects {
			visit(object)
		}
	}
}

// UpdateStatus saves an object's status. It fails with a conflict if the object has changed since it was read.
func (o *Objects) UpdateStatus(ctx context.Context, object *v1alpha1.Resource) (*v1alpha1.Resource, error) {
	return o.write(object, func(kind Kind) (*v1alpha1.Resource, error) { return o.client.updateStatus(ctx, kind, object) })
}

// Patch changes an object's metadata, on the same terms.
func (o *Objects) Patch(ctx context.Context, object *v1alpha1.Resource, patch MetadataPatch) (*v1alpha1.Resource, error) {
	return o.write(object, func(kind Kind) (*v1alpha1.Resource, error) { return o.client.patch(ctx, kind, object, patch) })
}

func (o *Objects) write(object *v1alpha1.Resource, send func(Kind) (*v1alpha1.Resource, error)) (*v1alpha1.Resource, error) {
	o.mutex.RLock()
	s := o.kinds[object.Kind]
	if s == nil {
		o.mutex.RUnlock()
		return nil, fmt.Errorf("the kind %s is no longer served", object.Kind)
	}
	kind, from := s.Kind, origin{served: s, round: s.round}
	o.mutex.RUnlock()
	saved, err := send(kind)
	if err != nil {
		return nil, err
	}
	o.put(from, byReply, saved)
	return saved, nil
}

package blueprint

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/clusterscoped"
	"github.com/cairn-operator/cairn/reconciler/internal/wake"
)

// entry is what the controller last made of one Blueprint. It is never changed once it is registered.
type entry struct {
	name, kind string
	// Blueprint's Latest is nil unless this Blueprint serves its kind.
	resolve.Blueprint
	// admitted are the instances whose turn it is.
	admitted []resolve.ID
	// installed is the revision whose schema the CRD is known to have.
	installed string
	// served and edit hold the warnings of Latest, and of a spec that has not been accepted.
	served, edit checked
}

func (e entry) latestID() string {
	if e.Latest == nil {
		return ""
	}
	return e.Latest.Revision
}

// Registry holds the revisions that instances are rendered from.
type Registry struct {
	cache client.Reader
	board *wake.Board
	queue clusterscoped.Queue

	mutex  sync.Mutex
	byName map[string]entry
	// byKind holds the names of the Blueprints that serve their kinds.
	byKind map[string]string
}

// NewRegistry returns an empty registry, which tells the board of every change.
func NewRegistry(cache client.Reader, board *wake.Board) *Registry {
	return &Registry{cache: cache, board: board, byName: map[string]entry{}, byKind: map[string]string{}}
}

// Find returns the Blueprint that serves a kind, or nil. Its error is resolve.ErrLoading while the controller has yet
// to reach one that served it before a restart.
func (r *Registry) Find(ctx context.Context, kind string) (*resolve.Blueprint, error) {
	if e := r.serving(kind); e.Latest != nil {
		found := e.Blueprint
		found.HasTurn = func(id resolve.ID) bool { return slices.Contains(e.admitted, id) }
		return &found, nil
	}
	all, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	for _, blueprint := range all {
		if blueprint.Spec.Kind != kind || blueprint.Status.Revision == "" || clusterscoped.IsReleased(&blueprint) {
			continue
		}
		// The controller has not reached it yet, or has done so only since the look above.
		if e := r.named(blueprint.Name); e.name == "" || e.Latest != nil {
			return nil, fmt.Errorf("the Blueprint %s is %w", blueprint.Name, resolve.ErrLoading)
		}
	}
	return nil, nil
}

// InstancesChanged has the Blueprint of a kind, if there is one, count its instances again.
func (r *Registry) InstancesChanged(kind string) {
	if name := r.serving(kind).name; name != "" {
		r.queue.Add(name)
	}
}

// list returns the cache's own objects, which must not be changed.
func (r *Registry) list(ctx context.Context) ([]v1alpha1.Blueprint, error) {
	all := &v1alpha1.BlueprintList{}
	err := r.cache.List(ctx, all, client.UnsafeDisableDeepCopy)
	return all.Items, err
}

func (r *Registry) serving(kind string) entry {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byName[r.byKind[kind]]
}

func (r *Registry) named(name string) entry {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byName[name]
}

// set registers an entry, or forgets the name if the entry is empty.
func (r *Registry) set(name string, e entry) {
	e.Revisions = maps.Clone(e.Revisions)
	r.mutex.Lock()
	old := r.byName[name]
	delete(r.byName, name)
	if r.byKind[old.kind] == name {
		delete(r.byKind, old.kind)
	}
	if e.name != "" {
		r.byName[name] = e
	}
	if e.Latest != nil {
		r.byKind[e.kind] = name
	} else if old.Latest != nil {
		// Another Blueprint may have been refused because this one had the kind.
		for _, other := range r.byName {
			if other.Latest == nil {
				r.queue.Add(other.name)
			}
		}
	}
	r.mutex.Unlock()

	if old.kind != e.kind || old.latestID() != e.latestID() || old.IgnoredWarnings != e.IgnoredWarnings ||
		!reflect.DeepEqual(old.Rollout, e.Rollout) || e.Rollout != nil && old.Stable != e.Stable ||
		!sets.KeySet(old.Revisions).Equal(sets.KeySet(e.Revisions)) {
		r.board.Changed(wake.Blueprint(old.kind), wake.Blueprint(e.kind))
	}
	r.board.Wake(e.admitted...)
}

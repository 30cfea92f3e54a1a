package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
)

const parallelLists = 16

// scope is one kind in one namespace, or with an empty namespace in all.
type scope struct{ kind, namespace string }

func (s scope) holds(id v1alpha1.ObjectReference) bool {
	return id.Kind == s.kind && (s.namespace == "" || s.namespace == id.Namespace)
}

// Snapshot is the objects that a user could list.
type Snapshot struct {
	Objects map[v1alpha1.ObjectReference]*v1alpha1.Resource

	client *Client
	// listed holds the version at which each scope was read, and failed why one could not be.
	listed map[scope]string
	failed map[scope]error
}

// List reads every kind in a namespace, or with "" in all. A kind that may not be listed in all is listed in the
// fallback namespaces. It fails only if nothing at all could be listed.
func (c *Client) List(ctx context.Context, namespace string, fallback ...string) (*Snapshot, error) {
	s := &Snapshot{Objects: map[resolve.ID]*v1alpha1.Resource{}, client: c, listed: map[scope]string{}, failed: map[scope]error{}}
	var lock sync.Mutex
	read := func(where scope) error {
		objects, version, err := c.list(ctx, where)
		lock.Lock()
		defer lock.Unlock()
		s.replace(where, objects, version, err)
		return err
	}
	var group sync.WaitGroup
	slots := make(chan struct{}, parallelLists)
	for kind := range c.kinds {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			if apierrors.IsForbidden(read(scope{kind, namespace})) {
				for _, narrower := range fallback {
					_ = read(scope{kind, narrower}) // The snapshot keeps the failure.
				}
			}
		})
	}
	group.Wait()
	if len(s.listed) == 0 && len(s.failed) > 0 && ctx.Err() == nil {
		first := slices.MinFunc(slices.Collect(maps.Keys(s.failed)), func(a, b scope) int {
			return strings.Compare(a.kind+a.namespace, b.kind+b.namespace)
		})
		return nil, fmt.Errorf("cannot list any Cairn kind: %w", s.failed[first])
	}
	return s, ctx.Err()
}

func (c *Client) list(ctx context.Context, where scope) ([]*v1alpha1.Resource, string, error) {
	objects, version, err := list[v1alpha1.Resource](ctx, c.at(c.kinds[where.kind], where.namespace))
	for _, object := range objects {
		// A list need not repeat its kind in each item.
		object.SetGroupVersionKind(c.kinds[where.kind].GroupVersion().WithKind(where.kind))
	}
	return objects, version, err
}

// replace records one listing. After a failure the objects that were last seen stay.
func (s *Snapshot) replace(where scope, objects []*v1alpha1.Resource, version string, err error) {
	if err != nil {
		s.failed[where] = err
		return
	}
	delete(s.failed, where)
	s.listed[where] = version
	maps.DeleteFunc(s.Objects, func(id v1alpha1.ObjectReference, _ *v1alpha1.Resource) bool { return where.holds(id) })
	for _, object := range objects {
		s.Objects[resolve.IDOf(object)] = object
	}
}

// Sorted returns the objects by namespace, kind and name.
func (s *Snapshot) Sorted() []*v1alpha1.Resource {
	return slices.SortedFunc(maps.Values(s.Objects), func(a, b *v1alpha1.Resource) int {
		return resolve.CompareIDs(resolve.IDOf(a), resolve.IDOf(b))
	})
}

// Covers returns nil if the snapshot would hold the object if it existed, and otherwise why it might not.
func (s *Snapshot) Covers(id v1alpha1.ObjectReference) error {
	if !s.client.Installed(id.Kind) {
		return s.client.undiscovered[s.client.GroupOf(id.Kind)]
	}
	reason := errors.New("its namespace was not listed")
	for _, where := range []scope{{id.Kind, ""}, {id.Kind, id.Namespace}} {
		if _, listed := s.listed[where]; listed {
			return nil
		} else if err := s.failed[where]; err != nil {
			reason = err
		}
	}
	return reason
}

// Get answers from the snapshot where it can, and otherwise asks the cluster. It returns nil if there is no such object.
func (s *Snapshot) Get(ctx context.Context, id v1alpha1.ObjectReference) (*v1alpha1.Resource, error) {
	if s.Covers(id) == nil {
		return s.Objects[id], nil
	}
	return s.client.Get(ctx, id)
}

// Narrowed reports whether some kind was listed only in the fallback namespaces.
func (s *Snapshot) Narrowed() bool {
	for where := range s.listed {
		if where.namespace != "" && s.failed[scope{where.kind, ""}] != nil {
			return true
		}
	}
	return false
}

// Gaps says in a few lines which kinds could not be listed. Narrowed tells of the rest.
func (s *Snapshot) Gaps() []string {
	narrowed := map[string]bool{}
	for where := range s.listed {
		narrowed[where.kind] = where.namespace != ""
	}
	byCause := map[string][]string{}
	for where, err := range s.failed {
		cause := "the cluster did not answer"
		if apierrors.IsForbidden(err) {
			cause = "you may not list them"
		} else if reason := apierrors.ReasonForError(err); reason != "" {
			cause = "the cluster answered " + string(reason)
		}
		if where.namespace != "" || !narrowed[where.kind] {
			byCause[cause] = append(byCause[cause], where.kind)
		}
	}
	for group := range s.client.undiscovered {
		byCause["the cluster did not say what they are"] = append(byCause["the cluster did not say what they are"], "those in "+group)
	}
	var gaps []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		kinds := slices.Compact(slices.Sorted(slices.Values(byCause[cause])))
		gaps = append(gaps, fmt.Sprintf("some kinds are left out, since %s: %s", cause, printable.Few(kinds)))
	}
	return gaps
}

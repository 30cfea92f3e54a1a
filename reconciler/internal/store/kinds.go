package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// Kind is a served kind.
type Kind struct {
	Name, Group, Plural string
	// NeverRead is true if no operator has ever been able to list the kind, so that none of its objects can have a stack.
	NeverRead bool
}

// served is a kind with its objects.
type served struct {
	Kind
	objects map[resolve.ID]*v1alpha1.Resource

	// lifetime ends when the kind is dropped.
	lifetime context.Context
	drop     context.CancelFunc
	// A round is one reflector for each namespace. Serve starts the first, and each Relist ends one and starts the next.
	round    int
	endRound context.CancelFunc

	// untried holds the namespaces for which no listing has ended yet, and stale those not listed in this round.
	untried, stale sets.Set[string]
	listed         bool
	// slow is true once the first listing has been waited for long enough.
	slow bool
	// failures holds, by namespace, why the last listing failed.
	failures map[string]error
}

// KindState is how far the store knows a kind's objects.
type KindState struct {
	Kind
	Served bool
	// Loading is true until the first listing has ended.
	Loading bool
	// Listed is true once every namespace has been listed.
	Listed bool
	// Failure is why the last listing failed. The objects that were seen before it stay.
	Failure error
}

// firstListingPatience is how long one kind can hold up the others. It then counts as unreadable until it has been listed.
const firstListingPatience = 10 * time.Second

// Serve starts to follow a kind, unless the store already does.
func (o *Objects) Serve(ctx context.Context, kind Kind) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s := o.kinds[kind.Name]; s != nil {
		// Another operator may have come to read it.
		s.NeverRead = s.NeverRead && kind.NeverRead
		return
	}
	s := &served{Kind: kind, objects: map[resolve.ID]*v1alpha1.Resource{}, untried: sets.New(o.namespaces...), failures: map[string]error{}}
	s.lifetime, s.drop = context.WithCancel(ctx)
	o.kinds[kind.Name] = s
	o.startRound(s)
	time.AfterFunc(firstListingPatience, func() {
		o.update(s, func() []Change {
			s.slow = s.untried.Len() > 0 && s.lifetime.Err() == nil
			return nil
		})
	})
}

// Relist lists a kind again, because its schema has changed. The API server prunes and defaults an object as it is read,
// and a watch goes on doing so by the schema that it began with.
func (o *Objects) Relist(kind string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s := o.kinds[kind]; s != nil {
		s.endRound()
		o.startRound(s)
	}
}

// AwaitListed returns once a kind is served, and has been listed since the last Relist.
func (o *Objects) AwaitListed(ctx context.Context, kind string) error {
	var failure error
	err := wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		o.mutex.RLock()
		defer o.mutex.RUnlock()
		s := o.kinds[kind]
		if s == nil {
			return false, nil
		}
		failure = s.failure()
		return s.stale.Len() == 0, nil
	})
	if err != nil && failure != nil {
		err = failure
	}
	if err != nil {
		return fmt.Errorf("listing the objects of the kind %s: %w", kind, err)
	}
	return nil
}

// Drop stops following a kind whose CRD is gone.
func (o *Objects) Drop(kind string) {
	o.mutex.Lock()
	s := o.kinds[kind]
	if s == nil {
		o.mutex.Unlock()
		return
	}
	s.drop()
	delete(o.kinds, kind)
	for id, object := range s.objects {
		o.index(id, object, nil)
	}
	o.mutex.Unlock()
	for id, object := range s.objects {
		o.onChange(Change{ID: id, Old: object})
	}
	o.onKind(kind)
}

func (o *Objects) startRound(s *served) {
	var ctx context.Context
	ctx, s.endRound = context.WithCancel(s.lifetime)
	s.round++
	s.stale = sets.New(o.namespaces...)
	for _, namespace := range o.namespaces {
		go o.follow(ctx, o.client.source(s.Kind, namespace, decodeToHold), origin{served: s, round: s.round}, namespace)
	}
}

func (o *Objects) follow(ctx context.Context, source Source, from origin, namespace string) {
	list := source.List
	var known string
	source.List = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if options.Continue == "" {
			known = o.newestVersion(from.served, namespace)
		}
		return list(ctx, options)
	}
	source = source.AfterList(func(err error) {
		if err != nil {
			o.putFailure(from, namespace, err)
		}
	})
	Follow(ctx, source, Sink[*v1alpha1.Resource]{
		Put:    func(object *v1alpha1.Resource) { o.put(from, object) },
		Remove: func(object *v1alpha1.Resource) { o.remove(from, resolve.IDOf(object)) },
		Reset: func(objects []*v1alpha1.Resource) {
			if evidence := o.findRestored(from.served, known, objects); evidence != nil && o.OnRestore != nil {
				o.OnRestore(evidence)
			}
			o.putListing(from, namespace, objects)
		},
	})
}

func (o *Objects) putFailure(from origin, namespace string, failure error) {
	o.updateIfCurrent(from, func() []Change {
		from.served.listingEnded(namespace, failure)
		return nil
	})
}

func (s *served) listingEnded(namespace string, failure error) {
	s.untried.Delete(namespace)
	s.slow = s.slow && s.untried.Len() > 0
	if failure != nil {
		s.failures[namespace] = failure
		return
	}
	s.stale.Delete(namespace)
	delete(s.failures, namespace)
	s.NeverRead = false
	s.listed = s.listed || s.stale.Len() == 0
}

// summary is what readers are woken for. It leaves out a failure's text, which can differ at every try.
type summary struct{ loading, slow, listed, failing, forbidden bool }

func (s *served) summary() summary {
	failure := s.failure()
	return summary{
		loading: s.untried.Len() > 0, slow: s.slow, listed: s.listed, failing: failure != nil, forbidden: apierrors.IsForbidden(failure),
	}
}

func (s *served) failure() error {
	if len(s.failures) == 0 {
		return nil
	}
	return s.failures[slices.Min(slices.Collect(maps.Keys(s.failures)))]
}

// KindState says how far a kind's objects are known.
func (o *Objects) KindState(kind string) KindState {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	s := o.kinds[kind]
	if s == nil {
		return KindState{}
	}
	return s.state()
}

// KindStates returns the state of every kind that the store follows.
func (o *Objects) KindStates() []KindState {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	states := make([]KindState, 0, len(o.kinds))
	for _, s := range o.kinds {
		states = append(states, s.state())
	}
	return states
}

func (s *served) state() KindState {
	return KindState{Kind: s.Kind, Served: true, Loading: s.untried.Len() > 0, Listed: s.listed, Failure: s.failure()}
}

// Unlisted names the kinds that may have objects with stacks which the store does not hold. While there is one,
// nothing can be known to be unused.
type Unlisted struct{ Loading, Unreadable []string }

// Unlisted returns the kinds in order.
func (o *Objects) Unlisted() Unlisted {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	var unlisted Unlisted
	for name, s := range o.kinds {
		switch {
		case (len(s.failures) > 0 || s.slow) && !s.NeverRead:
			unlisted.Unreadable = append(unlisted.Unreadable, name)
		case s.untried.Len() > 0 && !s.slow:
			unlisted.Loading = append(unlisted.Loading, name)
		}
	}
	slices.Sort(unlisted.Loading)
	slices.Sort(unlisted.Unreadable)
	return unlisted
}

// Explain completes the sentence "the deletion waits ...", given what those kinds' objects may do. It returns "" if
// there are no such kinds.
func (u Unlisted) Explain(risk string) string {
	switch {
	case len(u.Unreadable) > 0:
		return fmt.Sprintf("because Cairn cannot list %s, whose objects %s. An administrator can give Cairn that right, "+
			"as this version's chart does, or delete a CRD that is not in use", printable.Few(u.Unreadable), risk)
	case len(u.Loading) > 0:
		return fmt.Sprintf("until Cairn has listed %s, whose objects %s", printable.Few(u.Loading), risk)
	default:
		return ""
	}
}

package store

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/metadata"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// A restore of etcd tells no client. A watch then waits for a revision that has gone, and the caches take what is true
// for something that they have already passed. It shows in one of two ways: the revision falls, which the Sentinel sees,
// or, if that has since risen again, a listing holds an earlier version of an object than a cache does.

// wentBack returns the evidence if an object that was read later is the earlier one.
func wentBack(kind string, held, seen metav1.Object) error {
	name := v1alpha1.ObjectReference{Kind: kind, Namespace: held.GetNamespace(), Name: held.GetName()}
	switch {
	case before(seen.GetResourceVersion(), held.GetResourceVersion()):
		return fmt.Errorf("%s went from resource version %s to %s", name, held.GetResourceVersion(), seen.GetResourceVersion())
	case seen.GetUID() == held.GetUID() && seen.GetGeneration() < held.GetGeneration():
		return fmt.Errorf("%s went from generation %d to %d", name, held.GetGeneration(), seen.GetGeneration())
	default:
		return nil
	}
}

// before is false for versions that have no order.
func before(version, other string) bool {
	order, err := resourceversion.CompareResourceVersion(version, other)
	return err == nil && order < 0
}

// newestVersion returns the highest resource version among a kind's objects in a namespace, or in all for "".
func (o *Objects) newestVersion(s *served, namespace string) (newest string) {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	for id, object := range s.objects {
		if (namespace == "" || id.Namespace == namespace) && (newest == "" || before(newest, object.ResourceVersion)) {
			newest = object.ResourceVersion
		}
	}
	return newest
}

// findRestored compares a listing with the objects that were held before it began, when the newest had the version known.
// One that has been written since is rightly ahead of the listing.
func (o *Objects) findRestored(s *served, known string, listing []*v1alpha1.Resource) error {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	for _, seen := range listing {
		held := s.objects[resolve.IDOf(seen)]
		if held == nil || known == "" || before(known, held.ResourceVersion) {
			continue
		}
		if evidence := wentBack(s.Name, held, seen); evidence != nil {
			return evidence
		}
	}
	return nil
}

const (
	// lookInterval is the time between the Sentinel's reads of the revision.
	lookInterval = 3 * time.Second
	// longestGap is a gap between two reads in which etcd may have been restored and have caught up.
	longestGap = 15 * time.Second
)

// Sentinel watches etcd's revision. Its zero value is ready.
type Sentinel struct {
	mutex sync.Mutex
	// watches holds the end of each watch that is open.
	watches map[*http.Request]context.CancelFunc
}

// Run returns the evidence of a restore, or nil when the context ends. After a time in which it could not look, it has
// every cache list again.
func (s *Sentinel) Run(ctx context.Context, names metadata.Interface) error {
	// Every installation may list Accounts, and they are in the same etcd as all of Cairn's objects.
	resource := names.Resource(v1alpha1.GroupVersion.WithResource(accounts.Plural))
	highest, lastLook, failed := "", time.Now(), false
	for {
		look, cancel := context.WithTimeout(ctx, longestGap)
		list, err := resource.List(look, metav1.ListOptions{Limit: 1})
		cancel()
		if err == nil {
			if before(list.ResourceVersion, highest) {
				return fmt.Errorf("its revision went from %s to %s", highest, list.ResourceVersion)
			}
			if failed || time.Since(lastLook) > longestGap {
				s.cutWatches()
			}
			highest, lastLook = list.ResourceVersion, time.Now()
		}
		failed = err != nil
		select {
		case <-time.After(lookInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Sentinel) cutWatches() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, cut := range s.watches {
		cut()
	}
}

// Wrap is a transport.WrapperFunc, by which the Sentinel can cut every watch short.
func (s *Sentinel) Wrap(next http.RoundTripper) http.RoundTripper { return cuttable{s, next} }

type cuttable struct {
	sentinel *Sentinel
	next     http.RoundTripper
}

// WrappedRoundTripper lets client-go find the transport beneath.
func (c cuttable) WrappedRoundTripper() http.RoundTripper { return c.next }

func (c cuttable) RoundTrip(request *http.Request) (*http.Response, error) {
	if !request.URL.Query().Has("watch") {
		return c.next.RoundTrip(request)
	}
	ctx, forget := c.sentinel.open(request)
	response, err := c.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		forget()
		return nil, err
	}
	response.Body = watchBody{response.Body, ctx, forget}
	return response, nil
}

func (s *Sentinel) open(request *http.Request) (_ context.Context, forget func()) {
	ctx, cut := context.WithCancel(request.Context())
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.watches == nil {
		s.watches = map[*http.Request]context.CancelFunc{}
	}
	s.watches[request] = cut
	return ctx, func() {
		cut()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.watches, request)
	}
}

// watchBody ends quietly when it is cut, as if the API server had closed it.
type watchBody struct {
	io.ReadCloser
	ctx    context.Context
	forget func()
}

func (b watchBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if err != nil && b.ctx.Err() != nil {
		err = io.EOF
	}
	return n, err
}

func (b watchBody) Close() error {
	defer b.forget()
	return b.ReadCloser.Close()
}

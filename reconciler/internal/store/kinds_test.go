package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/kubetest"
)

var (
	errOutage    = errors.New("etcd timed out")
	errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no right"))
)

// reading is the queue a at a resource version and generation, with the properties that a schema shows.
func reading(version int, generation int64, properties string) *v1alpha1.Resource {
	object := &v1alpha1.Resource{
		TypeMeta:   metav1.TypeMeta{Kind: queues.Name},
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "a", UID: "a", ResourceVersion: strconv.Itoa(version), Generation: generation},
	}
	object.Spec.Properties = &apiextensionsv1.JSON{Raw: []byte(strconv.Quote(properties))}
	return object
}

func other(namespace, name string) *v1alpha1.Resource {
	object := reading(1, 1, "")
	object.Namespace = namespace
	object.Name = name
	return object
}

// handFed is a store whose reflectors never run, so that the test decides what reaches it and in which order.
type handFed struct {
	*Objects
	changes   []Change
	kindsTold int
}

func newHandFed(t *testing.T, kind Kind, namespaces ...string) *handFed {
	h := &handFed{}
	var err error
	onChange := func(change Change) { h.changes = append(h.changes, change) }
	h.Objects, err = NewObjects(&rest.Config{Host: "http://127.0.0.1"}, &http.Client{}, namespaces, onChange, func(string) { h.kindsTold++ })
	require.NoError(t, err)
	h.serve(kind)
	return h
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func (h *handFed) serve(kind Kind) { h.Serve(ended(), kind) }

func (h *handFed) round() origin {
	s := h.kinds[queues.Name]
	return origin{s, s.round}
}

func (h *handFed) list(namespace string, objects ...*v1alpha1.Resource) {
	h.putListing(h.round(), namespace, objects)
}

func TestTheLaterVersionWinsAndTheNewerSchemaGivesItsSpec(t *testing.T) {
	recreated := reading(4, 2, "seen")
	recreated.UID = "second"
	for name, c := range map[string]struct {
		seen        *v1alpha1.Resource
		newerSchema bool
		want        *v1alpha1.Resource
	}{
		"a watch brings a status":            {reading(6, 2, "seen"), false, reading(6, 2, "held")},
		"a watch brings an edit":             {reading(6, 3, "seen"), false, reading(6, 3, "seen")},
		"a watch repeats itself":             {reading(5, 2, "seen"), false, reading(5, 2, "held")},
		"a listing reads the same version":   {reading(5, 2, "seen"), true, reading(5, 2, "seen")},
		"a listing brings a status":          {reading(6, 2, "seen"), true, reading(6, 2, "seen")},
		"a listing is behind a saved status": {reading(4, 2, "seen"), true, reading(5, 2, "seen")},
		"a listing is behind an edit":        {reading(4, 1, "seen"), true, reading(5, 2, "held")},
		"versions compare as numbers":        {reading(10, 3, "seen"), false, reading(10, 3, "seen")},
		"another object has taken the name":  {recreated, false, recreated.DeepCopy()},
	} {
		held := reading(5, 2, "held")
		assert.Equal(t, c.want, merge(held, c.seen, c.newerSchema), name)
		assert.Equal(t, reading(5, 2, "held"), held, "%s: a shared object was changed", name)
	}
}

func TestAfterARelistNothingOfTheOldRoundUndoesTheNewSchema(t *testing.T) {
	h := newHandFed(t, queues, "")
	h.list("", reading(1, 1, "old schema"))
	old := h.round()
	h.Relist(queues.Name)
	h.list("", reading(1, 1, "new schema"))
	require.Len(t, h.changes, 2, "the object was not woken for its new spec")

	h.put(old, reading(2, 2, "old schema"))
	h.put(old, other("shop", "deleted since"))
	h.remove(old, queueID("a"))
	h.putListing(old, "", nil)
	h.putFailure(old, "", errOutage)
	assert.Len(t, h.changes, 2)
	assert.NoError(t, h.KindState(queues.Name).Failure)

	h.putReply(old, reading(3, 1, "old schema"))
	assert.Equal(t, reading(3, 1, "new schema"), h.Get(queueID("a")), "a saved status is seen at once, whatever its round")
}

func TestAReplyThatShowsAnotherSpecWakesItsObject(t *testing.T) {
	h := newHandFed(t, queues, "")
	h.list("", reading(1, 1, "old schema"))
	h.putReply(h.round(), reading(2, 1, "new schema"))
	h.putReply(h.round(), reading(3, 1, "new schema"))
	require.Len(t, h.changes, 3)
	assert.False(t, h.changes[1].Own)
	assert.True(t, h.changes[2].Own)
}

func TestNothingOfADroppedKindReachesItsSuccessor(t *testing.T) {
	h := newHandFed(t, queues, "")
	h.list("", reading(1, 1, "dropped"))
	dropped := h.round()
	h.Drop(queues.Name)
	h.serve(queues)
	h.changes = nil
	h.put(dropped, reading(2, 2, "dropped"))
	h.putReply(dropped, reading(3, 2, "dropped"))
	h.putListing(dropped, "", nil)
	assert.Empty(t, h.changes)
	assert.True(t, h.KindState(queues.Name).Loading)
}

// A pass that saw itself and not its rival would take a ServiceAccount or a policy that is not free.
func TestAListingIsWholeBeforeAnyObjectIsWoken(t *testing.T) {
	h := newHandFed(t, queues, "")
	h.putFailure(h.round(), "", errOutage)
	var visible []int
	h.onChange = func(Change) {
		visible = append(visible, len(h.List(queues.Name, "")))
		assert.Zero(t, h.Unlisted())
	}
	h.list("", other("shop", "a"), other("shop", "b"))
	assert.Equal(t, []int{2, 2}, visible)
}

func TestEachNamespaceIsListedByItself(t *testing.T) {
	h := newHandFed(t, queues, "shop", "bank")
	h.list("shop", other("shop", "a"))
	assert.Equal(t, Unlisted{Loading: []string{queues.Name}}, h.Unlisted())
	h.putFailure(h.round(), "bank", errForbidden)
	h.list("shop", other("shop", "a"))
	assert.Equal(t, KindState{Kind: queues, Served: true, Failure: errForbidden}, h.KindState(queues.Name))

	h.list("bank")
	assert.Equal(t, KindState{Kind: queues, Served: true, Listed: true}, h.KindState(queues.Name))
	assert.NotNil(t, h.Get(queueID("a")))
}

func TestReadersAreToldOfAFailureOnceAndAgainIfItBecomesARefusal(t *testing.T) {
	h := newHandFed(t, queues, "")
	h.list("", reading(1, 1, ""))
	h.kindsTold = 0
	for i := range 3 {
		h.putFailure(h.round(), "", fmt.Errorf("try %d: %w", i, errOutage))
	}
	assert.Equal(t, 1, h.kindsTold)
	h.putFailure(h.round(), "", errForbidden)
	assert.Equal(t, 2, h.kindsTold)
	assert.NotNil(t, h.Get(queueID("a")), "what was seen before stays")
}

func TestAKindThatNobodyHasEverReadHoldsUpNoDeletion(t *testing.T) {
	neverRead := queues
	neverRead.NeverRead = true
	for name, comeToBeRead := range map[string]func(*handFed){
		"by this operator": func(h *handFed) { h.list("") },
		"by another":       func(h *handFed) { h.serve(queues) },
	} {
		h := newHandFed(t, neverRead, "")
		h.putFailure(h.round(), "", errForbidden)
		assert.Zero(t, h.Unlisted(), name)

		comeToBeRead(h)
		h.serve(neverRead)
		h.putFailure(h.round(), "", errForbidden)
		assert.Equal(t, Unlisted{Unreadable: []string{queues.Name}}, h.Unlisted(), name)
	}
}

func TestAwaitListedWaitsForEveryNamespaceOfTheLastRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHandFed(t, queues, "shop", "bank")
		await := func(kind string) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return h.AwaitListed(ctx, kind)
		}
		h.list("shop")
		h.list("bank")
		require.NoError(t, await(queues.Name))
		assert.ErrorIs(t, await("NotServed"), context.DeadlineExceeded)

		h.Relist(queues.Name)
		assert.Zero(t, h.Unlisted(), "a relist holds up no deletion")
		h.list("shop")
		assert.ErrorIs(t, await(queues.Name), context.DeadlineExceeded)
		h.putFailure(h.round(), "bank", errOutage)
		assert.ErrorIs(t, await(queues.Name), errOutage)
		h.list("bank")
		assert.NoError(t, await(queues.Name))
	})
}

func TestARelistReadsAgainAndGoesOnWatching(t *testing.T) {
	server := kubetest.Start(t)
	server.Put(queues.Plural, reading(0, 0, "first"))
	changes := make(chan Change, 9)
	objects, err := NewObjects(server.Config, server.Client, []string{""}, func(c Change) { changes <- c }, func(string) {})
	require.NoError(t, err)
	objects.Serve(t.Context(), queues)
	receive(t, changes)

	objects.Relist(queues.Name)
	require.NoError(t, objects.AwaitListed(t.Context(), queues.Name))
	server.Put(queues.Plural, reading(0, 0, "second"))
	assert.JSONEq(t, `"second"`, string(receive(t, changes).New.Spec.Properties.Raw))
}

func TestAKindWhoseListingHangsHoldsUpTheOthersOnlyForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHandFed(t, queues, "")
		// This kind outlives its reflectors, which were never given a chance to run.
		h.mutex.Lock()
		h.kinds[queues.Name].lifetime = t.Context()
		h.mutex.Unlock()
		assert.Equal(t, Unlisted{Loading: []string{queues.Name}}, h.Unlisted())
		time.Sleep(firstListingPatience)
		synctest.Wait()
		assert.Equal(t, Unlisted{Unreadable: []string{queues.Name}}, h.Unlisted())
		assert.True(t, h.KindState(queues.Name).Loading, "an object that has not been listed yet must not count as missing")
		assert.Equal(t, 1, h.kindsTold)

		h.list("")
		assert.Zero(t, h.Unlisted())
	})
}

func TestAWatchIsResumedOnlyIfItRanItsFullTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listings, watches := make(chan struct{}, 9), make(chan *watch.FakeWatcher)
		source := Source{
			List: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				listings <- struct{}{}
				return &v1alpha1.ResourceList{}, nil
			},
			Watch: func(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
				w := watch.NewFake()
				select {
				case watches <- w:
				case <-ctx.Done():
				}
				return w, nil
			},
		}
		ignore := func(*v1alpha1.Resource) {}
		go Follow(t.Context(), source, Sink[*v1alpha1.Resource]{Put: ignore, Remove: ignore, Reset: func([]*v1alpha1.Resource) {}})
		var listed []int
		// A reflector asks for a watch of 5 to 10 minutes.
		for _, lasts := range []time.Duration{10 * time.Minute, time.Minute, 10 * time.Minute, 0} {
			w := <-watches
			listed = append(listed, len(listings))
			w.Add(reading(1, 1, ""))
			time.Sleep(lasts)
			w.Stop()
		}
		assert.Equal(t, []int{1, 1, 2, 2}, listed)
	})
}

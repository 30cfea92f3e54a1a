package store

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
)

const expired = `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}`

func TestAListingThatGoesBackInTimeIsARestore(t *testing.T) {
	for name, c := range map[string]struct {
		known string
		seen  *v1alpha1.Resource
		want  string
	}{
		"the same":                            {"20", reading(20, 2, ""), ""},
		"a later version":                     {"20", reading(100, 3, ""), ""},
		"another object":                      {"20", other("shop", "b"), ""},
		"behind a write made while it ran":    {"19", reading(9, 1, ""), ""},
		"an earlier version":                  {"20", reading(9, 2, ""), "shop/SQSQueue/a went from resource version 20 to 9"},
		"an earlier spec, written once again": {"20", reading(100, 1, ""), "shop/SQSQueue/a went from generation 2 to 1"},
	} {
		h := newHandFed(t, queues, "")
		h.list("", reading(20, 2, ""), other("shop", "c"))
		require.Equal(t, "20", h.newestVersion(h.round().served, ""))
		if evidence := h.findRestored(h.round().served, c.known, []*v1alpha1.Resource{c.seen}); c.want == "" {
			assert.NoError(t, evidence, name)
		} else {
			assert.EqualError(t, evidence, c.want, name)
		}
	}
}

func TestAnInformerTakesAnyAccountAndNoticesARestore(t *testing.T) {
	s := &scriptedServer{t: t, lists: make(chan reply, 9), events: make(chan string, 9)}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	restores := make(chan error, 9)
	informers, err := NewInformers(&rest.Config{Host: server.URL}, func(evidence error) { restores <- evidence })
	require.NoError(t, err)
	account := func(version string) string {
		return `{"kind":"Account","metadata":{"name":"prod","resourceVersion":"` + version + `"},"spec":{"region":"eu-west-1"},` +
			`"status":{"conditions":[{"type":"Ready","lastTransitionTime":"2030-01-01t00:00:00z"}]}}`
	}
	informer := informers.New(&cache.ListWatch{}, &v1alpha1.Account{}, 0, nil)
	assert.True(t, informers.KindStates()[0].Loading)
	go informer.RunWithContext(t.Context())

	s.lists <- reply{http.StatusOK, page("", account("20"))}
	require.Eventually(t, informer.HasSynced, patience, time.Millisecond)
	held := informer.GetStore().List()[0].(*v1alpha1.Account)
	assert.Equal(t, "eu-west-1", held.Spec.Region)
	assert.Equal(t, "status.conditions", wire.Damage(held).Field)
	assert.Equal(t, KindState{Kind: accounts, Served: true, Listed: true}, informers.KindStates()[0])

	s.lists <- reply{http.StatusOK, page("", account("9"))}
	s.send("ERROR", expired)
	assert.EqualError(t, receive(t, restores), "Account/prod went from resource version 20 to 9")
}

// revisions answers each list with its next revision, or with an error for "".
type revisions struct {
	metadata.Getter
	next chan string
}

func (r revisions) Resource(schema.GroupVersionResource) metadata.Getter { return r }

func (r revisions) List(context.Context, metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	if revision := <-r.next; revision != "" {
		return &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: revision}}, nil
	}
	return nil, errOutage
}

// silentServer opens watches that bring nothing.
type silentServer struct{}

func (silentServer) RoundTrip(request *http.Request) (*http.Response, error) {
	body, writer := io.Pipe()
	context.AfterFunc(request.Context(), func() { writer.CloseWithError(request.Context().Err()) })
	return &http.Response{Body: body}, nil
}

func TestTheSentinel(t *testing.T) {
	for name, c := range map[string]struct {
		revisions []string
		// pause comes before each answer.
		pause    time.Duration
		evidence string
		cuts     bool
	}{
		"leaves a cluster that goes forward alone": {revisions: []string{"9", "9", "10"}},
		"has all list again after an outage":       {revisions: []string{"9", "", "9"}, cuts: true},
		"has all list again after a pause":         {revisions: []string{"9", "900"}, pause: time.Minute, cuts: true},
		"notices a fall":                           {revisions: []string{"10", "", "9"}, evidence: "its revision went from 10 to 9"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var sentinel Sentinel
				response, err := sentinel.Wrap(silentServer{}).RoundTrip(httptest.NewRequest(http.MethodGet, "/apis/x?watch=true", nil))
				require.NoError(t, err)
				watchEnded, ran := make(chan error, 1), make(chan error, 1)
				go func() {
					_, err := io.ReadAll(response.Body)
					watchEnded <- err
				}()
				ctx, stop := context.WithCancel(t.Context())
				cluster := revisions{next: make(chan string)}
				go func() { ran <- sentinel.Run(ctx, cluster) }()
				for _, revision := range c.revisions {
					time.Sleep(c.pause)
					cluster.next <- revision
				}
				synctest.Wait()
				assert.Equal(t, c.cuts, len(watchEnded) > 0)

				stop()
				if evidence := <-ran; c.evidence == "" {
					assert.NoError(t, evidence)
				} else {
					assert.EqualError(t, evidence, c.evidence)
				}
				if c.cuts {
					assert.NoError(t, <-watchEnded)
				}
				require.NoError(t, response.Body.Close())
				assert.Empty(t, sentinel.watches)
			})
		})
	}
}

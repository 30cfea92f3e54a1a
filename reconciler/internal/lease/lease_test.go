package lease

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

const (
	safeFor = 10 * time.Second
	us      = "us"
)

var ours = resourcelock.LeaderElectionRecord{HolderIdentity: us}

// scene is a lease in memory, behind a fence. Time is synctest's.
type scene struct {
	resourcelock.Interface
	fence *Fence
	// record is nil if there is no lease.
	record  *resourcelock.LeaderElectionRecord
	latency time.Duration
	failure error
	taken   int
}

func (s *scene) Identity() string { return us }

func (s *scene) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	if s.failure == nil && s.record == nil {
		return nil, nil, apierrors.NewNotFound(schema.GroupResource{}, "lease")
	}
	return s.record, nil, s.failure
}

func (s *scene) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return s.Update(ctx, record)
}

func (s *scene) Update(_ context.Context, record resourcelock.LeaderElectionRecord) error {
	<-time.After(s.latency)
	if s.failure == nil {
		s.record = &record
	}
	return s.failure
}

func leading(t *testing.T, test func(*testing.T, *scene)) {
	synctest.Test(t, func(t *testing.T) {
		s := &scene{}
		s.fence = NewFence(s, safeFor, func() { s.taken++ })
		_, _, _ = s.fence.Get(t.Context())
		require.NoError(t, s.fence.Wait(t.Context()), "CRDs are installed before the election")
		require.NoError(t, s.fence.Create(t.Context(), ours))
		test(t, s)
	})
}

// send returns a channel that has the fence's answer, once it has given one.
func (s *scene) send(t *testing.T) chan error {
	answer := make(chan error, 1)
	go func() { answer <- s.fence.Wait(t.Context()) }()
	synctest.Wait()
	return answer
}

func TestARequestWaitsForAnOverdueRenewal(t *testing.T) {
	leading(t, func(t *testing.T, s *scene) {
		<-time.After(safeFor - time.Millisecond)
		require.NoError(t, <-s.send(t))

		<-time.After(time.Millisecond)
		held := s.send(t)
		s.failure = context.DeadlineExceeded
		require.Error(t, s.fence.Update(t.Context(), ours))
		_, _, _ = s.fence.Get(t.Context())
		synctest.Wait()
		require.Empty(t, held)

		s.failure = nil
		require.NoError(t, s.fence.Update(t.Context(), ours))
		require.NoError(t, <-held)
		require.Zero(t, s.taken)
	})
}

func TestARenewalCountsFromWhenItWasSent(t *testing.T) {
	leading(t, func(t *testing.T, s *scene) {
		s.latency = safeFor
		require.NoError(t, s.fence.Update(t.Context(), ours))
		require.Empty(t, s.send(t))
	})
}

func TestALeaseThatAnotherHasHadIsNeverTakenBack(t *testing.T) {
	for name, found := range map[string]*resourcelock.LeaderElectionRecord{
		"it holds it":     {HolderIdentity: "them"},
		"it gave it up":   {},
		"it is not there": nil,
	} {
		t.Run(name, func(t *testing.T) {
			leading(t, func(t *testing.T, s *scene) {
				<-time.After(time.Minute)
				held := s.send(t)
				s.record = found
				_, _, _ = s.fence.Get(t.Context())
				require.ErrorIs(t, <-held, ErrLost)
				require.Equal(t, 1, s.taken)

				require.ErrorIs(t, s.fence.Create(t.Context(), ours), ErrLost)
				require.ErrorIs(t, s.fence.Update(t.Context(), ours), ErrLost)
				require.NoError(t, s.fence.Update(t.Context(), resourcelock.LeaderElectionRecord{LeaseDurationSeconds: 1}))
				require.Equal(t, found, s.record, "neither taken nor given up on the other's behalf")
			})
		})
	}
}

func TestGivingTheLeaseUpEndsWritesAndNotReads(t *testing.T) {
	leading(t, func(t *testing.T, s *scene) {
		var sent []string
		transport := s.fence.Transport(roundTripper(func(r *http.Request) { sent = append(sent, r.Method) }))
		send := func(method string) error {
			_, err := transport.RoundTrip(httptest.NewRequest(method, "/", nil))
			return err
		}
		require.NoError(t, send(http.MethodPatch))

		require.NoError(t, s.fence.Update(t.Context(), resourcelock.LeaderElectionRecord{}))
		require.Empty(t, s.record.HolderIdentity)
		require.ErrorIs(t, send(http.MethodPut), ErrLost)
		require.NoError(t, send(http.MethodGet))
		require.Equal(t, []string{http.MethodPatch, http.MethodGet}, sent)
		require.Zero(t, s.taken)
	})
}

type roundTripper func(*http.Request)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) {
	f(r)
	return &http.Response{}, nil
}

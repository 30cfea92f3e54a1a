package chaos

import (
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// A goroutine cannot be frozen, so for a paused leader two processes stand in for the operator in this one.

// replicaQPS is low enough that an edit of every stack leaves writes waiting for their turns.
const replicaQPS = "40"

// replica is a `cairn run` process behind a wire.
type replica struct {
	*harness.Operator
	wire *wire
	// stop ends it as a rollout would, which frees the lease.
	stop func()
}

// tenure is what a wire knows of its replica's lease.
type tenure struct {
	mutex                    sync.Mutex
	renewed, frozen, resumed time.Time
	// beforeWrite, if set, is called as each write to AWS arrives.
	beforeWrite func()
}

func (t *tenure) with(use func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	use()
}

// admit judges a write to AWS by the time of its signature. A replica that was frozen while another took over must begin
// none once it runs again. One that it had signed before cannot be called back by any client, so here the network loses it.
func (t *tenure) admit(signed time.Time) (arrives, forbidden bool) {
	var before func()
	t.with(func() {
		before = t.beforeWrite
		// A signature has whole seconds, and a pause lasts several.
		forbidden = !t.resumed.IsZero() && !signed.Before(t.resumed.Truncate(time.Second))
		arrives = t.frozen.IsZero() || forbidden
	})
	if before != nil {
		before()
	}
	return arrives, forbidden
}

func (r *round) pauseLeader() {
	defer r.weather.spareTheOperator()()
	r.operator.stop()
	replicas := []*replica{r.startReplica(), r.startReplica()}
	paused := r.freezeLeader(replicas)
	r.log.add("", "the leader is paused")

	// The other replica deploys a newer spec than the one in the leader's waiting writes.
	r.operateUntil(r.done + aWhile)
	r.editAccount(retag)
	since := time.Now()
	r.awaitReplicas(replicas, func() bool { return leaderOf(replicas, since) != nil && leaderOf(replicas, since) != replicas[paused] })
	r.operateUntil(r.done + aWhile)

	old := replicas[paused]
	old.wire.tenure.with(func() { old.wire.tenure.resumed = time.Now() })
	r.log.add("", "the old leader runs again")
	require.NoError(r.t, old.Resume())
	r.operateUntil(r.done + aWhile)
	r.awaitReplicas(replicas, func() bool { return replicas[paused] != old })
	r.log.count(leaderPaused)

	for _, replica := range replicas {
		replica.stop()
	}
	r.operator.start()
}

// freezeLeader pauses the leader as it begins to update every stack, and returns its index.
func (r *round) freezeLeader(replicas []*replica) int {
	var frozen atomic.Pointer[replica]
	r.editAccount(func(a *account) { a.Tag, a.Approval = a.Tag+1, "" })
	r.awaitReplicas(replicas, func() bool {
		for _, replica := range replicas {
			t := replica.wire.tenure
			freeze := func() {
				// A pause fails only if the process has just exited, and then the next leader is paused.
				if frozen.Load() == nil && replica.Pause(r.ctx) == nil && replica.Running() {
					t.with(func() { t.frozen = time.Now() })
					frozen.Store(replica)
				}
			}
			t.with(func() { t.beforeWrite = freeze })
		}
		return frozen.Load() != nil
	})
	return slices.Index(replicas, frozen.Load())
}

func leaderOf(replicas []*replica, since time.Time) (leader *replica) {
	for _, replica := range replicas {
		t := replica.wire.tenure
		t.with(func() {
			if t.renewed.After(since) {
				leader, since = replica, t.renewed
			}
		})
	}
	return leader
}

// awaitReplicas is their kubelet while it waits. On a busy machine any replica may lose its lease, and exit.
func (r *round) awaitReplicas(replicas []*replica, done func() bool) {
	require.NoError(r.t, harness.Poll(r.ctx, func(context.Context) (bool, error) {
		for i, replica := range replicas {
			if !replica.Running() {
				replica.stop()
				replicas[i] = r.startReplica()
			}
		}
		return done(), nil
	}), "waiting for the replicas")
}

func (r *round) startReplica() *replica {
	w := r.operator.newWire(r.ctx)
	w.tenure = &tenure{}
	kube, cloud := r.serveKubernetes(w), httptest.NewServer(awsWire{w})
	user, err := r.cluster.Through(r.operator.user, kube.URL)
	require.NoError(r.t, err)
	process, err := r.cluster.StartOperator(r.ctx, &harness.Cloud{URL: cloud.URL}, harness.OperatorOptions{
		User: user, LeaderElect: true, Resync: resync, Args: []string{"--install-crds=false", "--drift-interval=0", "--aws-qps=" + replicaQPS},
	})
	stop := sync.OnceFunc(func() {
		if process != nil {
			_ = process.Stop() // One that has lost its lease exits with an error.
			for line := range strings.Lines(process.Logs()) {
				r.operator.logged("", strings.TrimSpace(line))
			}
		}
		w.cut()
		for _, server := range []*httptest.Server{kube, cloud} {
			server.CloseClientConnections()
			server.Close()
		}
	})
	r.t.Cleanup(stop)
	require.NoError(r.t, err)
	r.log.add("", "a replica starts")
	return &replica{process, w, stop}
}

func (r *round) serveKubernetes(w *wire) *httptest.Server {
	config := r.operator.user.Config
	upstream, err := url.Parse(config.Host)
	require.NoError(r.t, err)
	transport, err := rest.TransportFor(config)
	require.NoError(r.t, err)
	return httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(request *httputil.ProxyRequest) { request.SetURL(upstream) },
		Transport:    kubeWire{w, transport},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     log.New(io.Discard, "", 0),
	})
}

func (w awsWire) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	response, err := w.Do(request)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer func() { _ = response.Body.Close() }()
	maps.Copy(reply.Header(), response.Header)
	reply.WriteHeader(response.StatusCode)
	_, _ = io.Copy(reply, response.Body) // fails only if the replica has gone
}

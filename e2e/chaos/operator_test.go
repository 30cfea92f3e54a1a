package chaos

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/reconciler"
)

// resync is the time between the operator's full reads of the stacks.
var resync = scaled(time.Minute)

// operator runs one instance after another. Each reaches AWS and Kubernetes only through its own wire.
type operator struct {
	user  *harness.User
	cloud *harness.Cloud
	log   *history
	stop  func()

	mutex  sync.Mutex
	random *rand.Rand
	faults wireFaults

	// outage is locked while the API server is down, and outageEnd is when it last came back.
	outage    sync.RWMutex
	outageEnd time.Time
}

type wireFaults struct {
	// cutIn counts down the calls until the instance is cut off, or only the writes, or only those to AWS. Zero is never.
	cutIn                 int
	cutAtWrites, cutAtAWS bool
	// The chances of losing the reply to a call that took effect.
	loseAWS, loseKubernetes float64
	refusal                 refusal
}

// refusal has Kubernetes turn down some of the writes whose path holds a text.
type refusal struct {
	path   string
	code   int
	chance float64
}

func (o *operator) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for again := true; again && ctx.Err() == nil; {
			again = o.runOnce(ctx)
		}
	})
	o.stop = func() {
		cancel()
		running.Wait()
	}
}

func (o *operator) newWire(ctx context.Context) *wire {
	ctx, cut := context.WithCancel(ctx)
	return &wire{operator: o, alive: ctx, cut: cut, began: time.Now()}
}

// runOnce reports whether the instance had a reason to end.
func (o *operator) runOnce(ctx context.Context) bool {
	logger := funcr.New(o.logged, funcr.Options{})
	w := o.newWire(logr.NewContext(ctx, logger))
	defer w.cut()
	kube := rest.CopyConfig(o.user.Config)
	cloud := o.cloud.Config()
	kube.Wrap(func(next http.RoundTripper) http.RoundTripper { return kubeWire{w, next} })
	cloud.HTTPClient = awsWire{w}
	o.log.add("", "the operator starts")
	err := reconciler.Run(w.alive, kube, reconciler.Options{
		ClusterName: harness.ClusterName, AWS: &cloud, TimeScale: timeScale, ResyncInterval: resync, Log: logger,
	})
	if w.alive.Err() != nil {
		return true
	}
	// Like a pod, an instance cannot start without the API server. One that was serving must sit the outage out.
	o.outage.RLock()
	defer o.outage.RUnlock()
	if w.began.Before(o.outageEnd) && !w.served.Load() {
		return true
	}
	o.log.violate(violated(keepsRunning, "", "the operator ended by itself: %v", err))
	return false
}

func (o *operator) withoutAPIServer(restart func()) {
	o.outage.Lock()
	defer o.outage.Unlock()
	restart()
	o.outageEnd = time.Now()
}

func (o *operator) logged(_, text string) {
	subject := objectIn(text)
	if strings.Contains(strings.ToLower(text), "panic") || strings.Contains(text, "did not come to an end") {
		o.log.violate(violated(keepsRunning, subject, "%s", text))
	}
	if subject != "" && strings.Contains(text, `"error"`) {
		o.log.add(subject, "log: %s", text)
	}
}

func (o *operator) setFaults(change func(*wireFaults)) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	change(&o.faults)
}

// fate is what becomes of one call.
type fate int

const (
	answered fate = iota
	replyLost
	cutBefore
	cutAfter
	refused
)

// fateOf also returns the HTTP status of a refusal.
func (o *operator) fateOf(c call) (fate, int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	f, toAWS, write := &o.faults, c.toAWS, c.write
	if f.cutIn > 0 && (write || !f.cutAtWrites) && (toAWS || !f.cutAtAWS) {
		if f.cutIn--; f.cutIn == 0 {
			return pick(o.random, cutBefore, cutAfter), 0
		}
	}
	if write && !toAWS && strings.Contains(c.name, f.refusal.path) && o.random.Float64() < f.refusal.chance {
		return refused, f.refusal.code
	}
	chance := f.loseKubernetes
	if toAWS {
		chance = f.loseAWS
	}
	// Kubernetes' own client waits in real time after a failed list, which would only slow the round down.
	if (toAWS || write) && o.random.Float64() < chance {
		return replyLost, 0
	}
	return answered, 0
}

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

// operator runs one instance after another. Each reaches AWS and Kubernetes only through its own wire.
type operator struct {
	kube  *rest.Config
	cloud *harness.Cloud
	log   *history
	stop  func()

	mutex  sync.Mutex
	random *rand.Rand
	faults wireFaults
}

type wireFaults struct {
	// cutIn counts down the calls until the instance is cut off, or only the writes, or only those to AWS. Zero is never.
	cutIn                 int
	cutAtWrites, cutAtAWS bool
	// The chances of losing the reply to a call that took effect.
	loseAWS, loseKubernetes float64
}

func startOperator(kube *rest.Config, cloud *harness.Cloud, log *history, seed uint64) *operator {
	o := &operator{kube: kube, cloud: cloud, log: log, random: rand.New(rand.NewPCG(seed, 3))}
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
	return o
}

// runOnce reports whether the instance lasted until it was stopped.
func (o *operator) runOnce(ctx context.Context) bool {
	logger := funcr.New(o.logged, funcr.Options{})
	ctx, cut := context.WithCancel(logr.NewContext(ctx, logger))
	defer cut()
	w := &wire{operator: o, alive: ctx, cut: cut}
	kube := rest.CopyConfig(o.kube)
	cloud := o.cloud.Config()
	kube.Wrap(func(next http.RoundTripper) http.RoundTripper { return kubeWire{w, next} })
	cloud.HTTPClient = awsWire{w}
	o.log.add("", "the operator starts")
	err := reconciler.Run(ctx, kube, reconciler.Options{
		ClusterName: harness.ClusterName, AWS: &cloud, TimeScale: timeScale, ResyncInterval: scaled(time.Minute), Log: logger,
	})
	if ctx.Err() == nil {
		o.log.violate(violated(keepsRunning, "", "the operator ended by itself: %v", err))
		return false
	}
	return true
}

func (o *operator) logged(_, text string) {
	subject := objectIn(text)
	if strings.Contains(strings.ToLower(text), "panic") || strings.Contains(text, "did not come to an end") {
		o.log.violate(violated(keepsRunning, subject, "%s", text))
	}
	if subject != "" && strings.Contains(text, `"error"=`) {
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
)

func (o *operator) fateOf(toAWS, write bool) fate {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	f := &o.faults
	if f.cutIn > 0 && (write || !f.cutAtWrites) && (toAWS || !f.cutAtAWS) {
		if f.cutIn--; f.cutIn == 0 {
			return pick(o.random, cutBefore, cutAfter)
		}
	}
	chance := f.loseKubernetes
	if toAWS {
		chance = f.loseAWS
	}
	// Kubernetes' own client waits in real time after a failed list, which would only slow the round down.
	if (toAWS || write) && o.random.Float64() < chance {
		return replyLost
	}
	return answered
}

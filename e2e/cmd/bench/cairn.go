package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	operationTime = 5 * time.Second
	throttledRate = 5
	clusterName   = "bench"
)

var cairnQueues = queueKind{
	resource: schema.GroupVersionResource{Group: "sqs." + v1alpha1.Group, Version: v1alpha1.Version, Resource: "sqsqueues"},
	kind:     "SQSQueue",
	ready:    v1alpha1.ConditionReady,
	spec: func(_ string, visibilityTimeout int64) map[string]any {
		return map[string]any{"properties": map[string]any{"visibilityTimeout": visibilityTimeout}}
	},
}

// onSimulator runs Cairn with its own rate limit, and the simulator's. Zero lifts each.
func onSimulator(s settings, rate, allowed float64) setup {
	return func(ctx context.Context, l *lab) error {
		cloud := harness.StartSimulator(cfntest.Options{OperationTime: operationTime, RateLimit: allowed, StackQuota: math.MaxInt32})
		l.cleanUps = append(l.cleanUps, cloud.Stop)
		l.sim = cloud.Sim
		l.awsCalls = func() (all, writes int) {
			for _, count := range l.sim.Counts() {
				all += count
			}
			return all, l.sim.Writes()
		}
		return l.startCairn(ctx, cloud, rate, s)
	}
}

func onMoto(s settings) setup {
	return func(ctx context.Context, l *lab) error {
		cloud, err := l.startMoto(ctx)
		if err != nil {
			return err
		}
		return l.startCairn(ctx, cloud, 0, s)
	}
}

// startMoto puts moto behind a proxy that counts calls. It cannot tell a write from a read.
func (l *lab) startMoto(ctx context.Context) (*harness.Cloud, error) {
	moto, err := harness.StartMoto(ctx)
	if err != nil {
		return nil, err
	}
	l.cleanUps = append(l.cleanUps, moto.Stop)
	upstream, err := url.Parse(moto.URL)
	if err != nil {
		return nil, err
	}
	var calls atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	// moto closes every connection, so an idle one is never worth keeping.
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	l.cleanUps = append(l.cleanUps, func() error { server.Close(); return nil })
	l.awsCalls = func() (int, int) { return int(calls.Load()), 0 }
	return &harness.Cloud{URL: server.URL}, nil
}

func (l *lab) startCairn(ctx context.Context, cloud *harness.Cloud, rate float64, s settings) error {
	options := harness.OperatorOptions{ClusterName: clusterName, RealTime: true, Args: []string{fmt.Sprint("--aws-qps=", rate)}}
	if s.profile != "" {
		addresses, err := harness.FreeAddresses(1)
		if err != nil {
			return err
		}
		l.pprof = addresses[0]
		options.Args = append(options.Args, "--pprof-bind-address="+addresses[0])
	}
	operator, err := l.cluster.StartOperator(ctx, cloud, options)
	if err != nil {
		return err
	}
	l.adopt(operator.Process)
	l.queues = cairnQueues
	l.metrics = operator.Metrics
	l.restart = func(ctx context.Context) error {
		err := operator.Restart(ctx)
		l.adopt(operator.Process)
		return err
	}
	admin := l.cluster.Admin
	account := &v1alpha1.Account{
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.DefaultAccount},
		Spec:       v1alpha1.AccountSpec{Region: harness.Region, AllowedRegions: loneRegions},
	}
	if err := admin.Client.Create(ctx, account); err != nil {
		return err
	}
	return l.await(ctx, func() (bool, error) {
		seen, err := admin.Resource(ctx, "", v1alpha1.KindAccount, account.Name)
		return err == nil && meta.IsStatusConditionTrue(seen.Status.Conditions, v1alpha1.ConditionReady), err
	})
}

// adopt makes a process the lab's operator. Clean-up stops it before the cloud that it talks to.
func (l *lab) adopt(process *harness.Process) {
	l.process = process
	l.cleanUps = append(l.cleanUps, func() error { process.Kill(); return nil })
}

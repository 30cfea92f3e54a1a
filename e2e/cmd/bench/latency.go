package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Each region has its own view and limiter, so a queue is alone if it is the only one in flight in its region.
var loneRegions = []string{
	"us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1", "eu-west-2", "eu-west-3",
	"eu-central-1", "eu-north-1", "ap-south-1", "ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-southeast-1", "ap-southeast-2",
}

const (
	loneInterval = 500 * time.Millisecond
	// An operation of exactly 5 seconds would always end at the same point between two polls, so ends are spread over this long.
	loneSpread = time.Second
)

type latencyResult struct{ toCreateStack, toConfigMap []time.Duration }

func latencyScenario(samples int) func(context.Context, *lab) (*latencyResult, error) {
	return func(ctx context.Context, l *lab) (*latencyResult, error) {
		f, err := l.newFleet(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := l.rest(ctx); err != nil {
			return nil, err
		}
		progress("%s: creating %d lone queues", l.name, samples)
		r := &latencyResult{make([]time.Duration, samples), make([]time.Duration, samples)}
		group, ctx := errgroup.WithContext(ctx)
		begun := time.Now()
		for lane, region := range loneRegions {
			group.Go(func() (err error) {
				for i := lane; i < samples && err == nil; i += len(loneRegions) {
					if err = pause(ctx, time.Until(begun.Add(time.Duration(i)*loneInterval))); err == nil {
						r.toCreateStack[i], r.toConfigMap[i], err = l.timeLoneQueue(ctx, f, i, region, loneSpread*time.Duration(i)/time.Duration(samples))
					}
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		return r, nil
	}
}

func (l *lab) timeLoneQueue(
	ctx context.Context, f *fleet, i int, region string, extra time.Duration,
) (toCreateStack, toConfigMap time.Duration, err error) {
	name := queueName(i)
	configMaps, err := l.cluster.Admin.Client.Watch(ctx, &corev1.ConfigMapList{}, client.InNamespace(namespace),
		client.MatchingFields{"metadata.name": name + "-sqsqueue"}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return 0, 0, err
	}
	defer configMaps.Stop()
	release := l.sim.Hold(cfntest.Match{Action: "CreateStack", Region: region})
	object := f.object(i)
	if err := unstructured.SetNestedField(object.Object, region, "spec", "region"); err != nil {
		return 0, 0, err
	}
	applied, call, err := l.createAndAwaitCall(ctx, f, object)
	if err != nil {
		return 0, 0, err
	}
	if err := pause(ctx, time.Until(call.Time.Add(operationTime+extra))); err != nil {
		return 0, 0, err
	}
	release()
	completed := time.Now()
	if event := <-configMaps.ResultChan(); event.Type != watch.Added {
		return 0, 0, fmt.Errorf("the ConfigMap of %s did not appear", name)
	}
	return call.Time.Sub(applied), time.Since(completed), nil
}

// createAndAwaitCall returns when it sent an object to Kubernetes, and the CreateStack call that followed.
func (l *lab) createAndAwaitCall(ctx context.Context, f *fleet, object *unstructured.Unstructured) (time.Time, cfntest.Call, error) {
	stack := stored.StackName(clusterName, namespace, object.GetKind(), object.GetName())
	applied := time.Now()
	var call cfntest.Call
	if _, err := f.client.Create(ctx, object, metav1.CreateOptions{}); err != nil {
		return applied, call, err
	}
	err := l.await(ctx, func() (bool, error) {
		for _, call = range l.sim.Calls() {
			if call.Action == "CreateStack" && call.Stack == stack {
				return true, nil
			}
		}
		return false, nil
	})
	return applied, call, err
}

// percentile uses the nearest rank.
func percentile(samples []time.Duration, percent float64) time.Duration {
	rank := int(math.Ceil(float64(len(samples)) * percent / 100))
	return slices.Sorted(slices.Values(samples))[rank-1]
}

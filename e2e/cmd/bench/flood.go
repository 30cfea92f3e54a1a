package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	floodNamespace = "flood"
	// floodRate is the operator's default --aws-qps. The flood shares it with the queues that are timed.
	floodRate = 4
	// floodLead is how many objects of each sort are there before the first queue is timed. More keep coming.
	floodLead     = 25
	floodInterval = 250 * time.Millisecond
	floodSamples  = 30
	// floodSecrets is near the most Secret references that an object may have.
	floodSecrets = 90
)

type floodResult struct {
	toCreateStack []time.Duration
	objects       int
	// busy is the share of one core that the operator used meanwhile, and peak its greatest resident set, in MiB.
	busy, peak float64
}

// dearest returns the i'th object of each sort that costs the operator the most, of one thing or another.
func dearest(i int) []*unstructured.Unstructured {
	secrets, expanding, large := map[string]any{}, map[string]any{}, []any{}
	for key := range floodSecrets {
		secrets[fmt.Sprint("V", key)] = fmt.Sprintf("$(Secret/many/k%d)", key)
	}
	expanding["V"] = strings.Repeat("$(ConfigMap/large/v)", 300)
	for n := range 20_000 {
		large = append(large, map[string]any{"n": int64(n)})
	}
	specs := map[string]map[string]any{
		// Each value is hashed slowly, and then the stack is made.
		"secrets": {"overrides": map[string]any{"Extra": secrets}},
		// These two are refused: one for the text that it would make, and one only once its template has been built.
		"expanding": {"overrides": map[string]any{"Extra": expanding}},
		"large":     {"overrides": map[string]any{"Extra": large}},
		// This one takes up the AWS account's calls.
		"plain": {},
	}
	var objects []*unstructured.Unstructured
	for sort, spec := range specs {
		object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
		object.SetGroupVersionKind(cairnQueues.resource.GroupVersion().WithKind(cairnQueues.kind))
		object.SetNamespace(floodNamespace)
		object.SetName(fmt.Sprint(sort, "-", i))
		objects = append(objects, object)
	}
	return objects
}

func floodScenario(ctx context.Context, l *lab) (*floodResult, error) {
	f, err := l.newFleet(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.prepareFlood(ctx); err != nil {
		return nil, err
	}
	progress("%s: timing %d queues while another namespace floods the operator", l.name, floodSamples)
	r := &floodResult{}
	leading, timed := make(chan struct{}), make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.flood(ctx, r, leading, timed) })
	group.Go(func() error {
		defer close(timed)
		select {
		case <-leading:
			return l.timeInFlood(ctx, f, r)
		case <-ctx.Done():
			return nil
		}
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r, l.describeFlood()
}

func (l *lab) prepareFlood(ctx context.Context) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: floodNamespace, Name: "many"}, StringData: map[string]string{}}
	for key := range floodSecrets {
		secret.StringData[fmt.Sprint("k", key)] = fmt.Sprint("the-secret-value-", key)
	}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: floodNamespace}},
		secret,
		&corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: floodNamespace, Name: "large"}, Data: map[string]string{"v": strings.Repeat("x", 1e6)},
		},
	} {
		if err := l.cluster.Admin.Client.Create(ctx, object); err != nil {
			return err
		}
	}
	_, err := l.rest(ctx)
	return err
}

// flood closes leading once floodLead rounds are in, and goes on until timed is closed.
func (l *lab) flood(ctx context.Context, r *floodResult, leading chan<- struct{}, timed <-chan struct{}) error {
	for i := 0; ; i++ {
		for _, object := range dearest(i) {
			if err := l.cluster.Admin.Client.Create(ctx, object); err != nil {
				return fmt.Errorf("creating %s: %w", object.GetName(), err)
			}
			r.objects++
		}
		if i == floodLead {
			close(leading)
		}
		if i < floodLead {
			continue
		}
		select {
		case <-timed:
			return nil
		case <-time.After(floodInterval):
		}
	}
}

func (l *lab) timeInFlood(ctx context.Context, f *fleet, r *floodResult) error {
	begun := time.Now()
	before, err := cpuTime(l.process.PID())
	if err != nil {
		return err
	}
	for i := range floodSamples {
		applied, call, err := l.createAndAwaitCall(ctx, f, f.object(i))
		if err != nil {
			return err
		}
		r.toCreateStack = append(r.toCreateStack, call.Time.Sub(applied))
	}
	after, err := cpuTime(l.process.PID())
	if err != nil {
		return err
	}
	used, err := memoryOf(l.process.PID())
	r.busy, r.peak = (after-before).Seconds()/time.Since(begun).Seconds(), used.peak
	return err
}

// describeFlood shows what became of the flood's objects, so that a reader can see that they were as dear as was meant.
func (l *lab) describeFlood() error {
	m, err := l.metrics()
	if err != nil {
		return err
	}
	for _, reason := range []string{"Pending", v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonCreating, v1alpha1.ReasonAvailable} {
		progress("%s: %.0f objects are %s", l.name, m.Sum("cairn_objects", "reason", reason), reason)
	}
	return nil
}

// Package reconciler is Cairn's operator: one reconciler for every kind, and small controllers for Accounts and Blueprints.
//
// This package only wires the parts together. docs/architecture.md is the map of those under internal.
package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/reconciler/internal/lease"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// Options configures the operator.
type Options struct {
	// ClusterName is part of every stack's name and tags. It must stay the same for as long as the stacks live.
	ClusterName string
	// Kinds are those whose CRDs InstallCRDs installs and upgrades. Every Cairn CRD in the cluster is served.
	Kinds       []catalog.Entry
	InstallCRDs bool
	// Namespaces limits the operator to these. Empty means all.
	Namespaces []string
	// PublishGuards keeps a ConfigMap in each namespace, through which "cairn plan" sees the Accounts that it may use.
	PublishGuards bool

	// AWS replaces the configuration from the environment.
	AWS *aws.Config
	// AWSQPS is the most CloudFormation calls a second in each AWS account and region. Zero lifts the limit.
	AWSQPS float64
	// DriftInterval is the mean time between drift checks of a stack. Zero checks only on request.
	DriftInterval time.Duration
	// ResyncInterval is the time between full reads of an account's stacks. Zero means 5 minutes.
	ResyncInterval time.Duration
	// TimeScale shrinks every poll, back-off and lease, for tests. Zero means 1.
	TimeScale float64

	LeaderElect             bool
	LeaderElectionNamespace string
	// The addresses are off when empty or "0".
	MetricsAddress, HealthProbeAddress, ProfileAddress string
	Log                                                logr.Logger
}

func (o Options) scale() pace.Scale { return pace.Scale(o.TimeScale) }

// namespaces holds "" if all are served.
func (o Options) namespaces() []string {
	if len(o.Namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return o.Namespaces
}

// Run runs the operator until the context ends, leadership is lost or etcd is restored.
func Run(ctx context.Context, restConfig *rest.Config, options Options) error {
	if options.ClusterName == "" {
		return errors.New("the cluster has no name")
	}
	restConfig = rest.CopyConfig(restConfig)
	// The API server's own fairness does this job better.
	restConfig.QPS = -1
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	settings := managerOptions(scheme, options)
	election, err := elect(restConfig, options, &settings, stop)
	if err != nil {
		return err
	}
	caches, err := guardCaches(restConfig, &settings, stop)
	if err != nil {
		return fmt.Errorf("connecting to Kubernetes: %w", err)
	}
	mgr, err := manager.New(restConfig, settings)
	if err != nil {
		return fmt.Errorf("connecting to Kubernetes: %w", err)
	}
	o, err := newOperator(ctx, mgr, options, election, caches)
	if err != nil {
		return err
	}
	defer o.broadcaster.Shutdown()
	// AWS calls end with the leadership, before another replica can begin.
	defer o.pool.Wait()
	defer stop(nil)
	if err := o.prepareCRDs(ctx); err != nil {
		return err
	}
	status := o.servingStatus()
	if cmp.Or(options.MetricsAddress, "0") != "0" {
		for _, collector := range []prometheus.Collector{o.metrics, status} {
			if err := runtimemetrics.Registry.Register(collector); err != nil {
				return fmt.Errorf("registering metrics: %w", err)
			}
			defer runtimemetrics.Registry.Unregister(collector)
		}
	}
	err = errors.Join(o.addControllers(ctx),
		mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("kinds", status.Check))
	if err != nil {
		return err
	}
	err = mgr.Start(ctx)
	if cause := context.Cause(ctx); errors.Is(cause, lease.ErrLost) || errors.Is(cause, errRestored) {
		return cause
	}
	return err
}

func managerOptions(scheme *runtime.Scheme, options Options) manager.Options {
	return manager.Options{
		Scheme: scheme,
		Logger: managerLog(options.Log),
		Cache:  cache.Options{DefaultTransform: stripBookkeeping},
		Client: client.Options{FieldOwner: "cairn"},
		// A program may run the operator more than once.
		Controller:             config.Controller{SkipNameValidation: ptr.To(true)},
		Metrics:                metricsserver.Options{BindAddress: cmp.Or(options.MetricsAddress, "0")},
		HealthProbeBindAddress: options.HealthProbeAddress,
		PprofBindAddress:       options.ProfileAddress,
	}
}

func stripBookkeeping(value any) (any, error) {
	if object, ok := value.(client.Object); ok {
		store.StripBookkeeping(object)
	}
	return value, nil
}

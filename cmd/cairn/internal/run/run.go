// Package run is the command that runs the operator.
package run

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/reconciler"
)

type flags struct {
	reconciler.Options
	kinds, logLevel, kubeconfig, context string
}

// Debug is logr's V(1). Below that, client-go would log whole requests.
var logLevels = map[string]slog.Level{"debug": slog.LevelInfo - 1, "info": slog.LevelInfo, "error": slog.LevelError}

// Command returns `cairn run`.
func Command() *cobra.Command {
	f := flags{logLevel: "info"}
	cmd := &cobra.Command{
		Use:   "run --cluster-name NAME",
		Short: "Run the operator",
		Long: "Run the operator. It uses the usual kubeconfig and AWS settings, AWS_ENDPOINT_URL included.\n" +
			"Each Account names its own region, so none is needed here.",
		Example: "  cairn run --cluster-name prod --kinds default,events/*",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	set := cmd.Flags()
	set.StringVar(&f.ClusterName, "cluster-name", "",
		"this cluster's name, which stack names and tags hold; keep it for as long as the stacks live")
	set.StringVar(&f.kinds, "kinds", "default", "the CRDs to install: kinds, sqs/*, default or *, with commas between")
	set.BoolVar(&f.InstallCRDs, "install-crds", true, "install and upgrade the CRDs of --kinds at start")
	set.StringSliceVar(&f.Namespaces, "namespaces", nil, "serve only these namespaces (default: all)")
	set.BoolVar(&f.PublishGuards, "publish-guards", false,
		"keep a ConfigMap in each namespace, through which cairn plan sees the Accounts that it may use")
	set.Float64Var(&f.AWSQPS, "aws-qps", 4, "the most CloudFormation calls a second in each AWS account and region; 0 lifts the limit")
	set.DurationVar(&f.DriftInterval, "drift-interval", 10*time.Hour,
		"the mean time between drift checks of a stack; 0 checks only on request")
	set.DurationVar(&f.ResyncInterval, "resync-interval", 5*time.Minute, "the time between full reads of an account's stacks")
	set.BoolVar(&f.LeaderElect, "leader-elect", false, "work only while holding a lease, so that several replicas can run")
	set.StringVar(&f.LeaderElectionNamespace, "leader-election-namespace", "", "the lease's namespace (default: the pod's or the context's)")
	set.StringVar(&f.MetricsAddress, "metrics-bind-address", "0", "where to serve /metrics, such as :8080; 0 is off")
	set.StringVar(&f.HealthProbeAddress, "health-probe-bind-address", "0", "where to serve /healthz and /readyz, such as :8081; 0 is off")
	set.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig file (default: $KUBECONFIG, ~/.kube/config, then the pod's own)")
	set.StringVar(&f.context, "context", "", "the kubeconfig's context")
	set.Float64Var(&f.TimeScale, "time-scale", 1, "shrinks polls and back-offs, for tests")
	set.StringVar(&f.ProfileAddress, "pprof-bind-address", "0", "where to serve Go's profiles, such as 127.0.0.1:6060; 0 is off")
	ui.ChoiceFlag(cmd, &f.logLevel, "log-level", "", "how much to log", "debug", "info", "error")
	cobra.CheckErr(set.MarkHidden("time-scale"))
	cobra.CheckErr(cmd.MarkFlagRequired("cluster-name"))
	return cmd
}

func (f *flags) check() (err error) {
	if err := bundle.CheckClusterName(f.ClusterName); err != nil {
		return err
	}
	if f.Kinds, err = catalog.Select(f.kinds); err != nil {
		return ui.Usagef("--kinds: %v", err)
	}
	for _, namespace := range f.Namespaces {
		if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
			return ui.Usagef("--namespaces: %q is not a namespace's name: %s", namespace, strings.Join(faults, "; "))
		}
	}
	f.Namespaces = slices.Compact(slices.Sorted(slices.Values(f.Namespaces)))
	if f.AWSQPS < 0 || f.DriftInterval < 0 || f.ResyncInterval <= 0 {
		return ui.Usagef("--aws-qps and --drift-interval cannot be negative, and --resync-interval must be more than 0")
	}
	return nil
}

func (f *flags) run(cmd *cobra.Command) error {
	if err := f.check(); err != nil {
		return err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no Kubernetes cluster is configured: set KUBECONFIG or --kubeconfig, or run in a pod")
	} else if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "cairn/" + cmd.Root().Version
	if f.LeaderElectionNamespace == "" {
		if f.LeaderElectionNamespace, _, err = loader.Namespace(); err != nil {
			return fmt.Errorf("finding the lease's namespace: %w", err)
		}
	}
	f.Log = logr.FromSlogHandler(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: logLevels[f.logLevel]}))
	runtimelog.SetLogger(f.Log)
	klog.SetLogger(f.Log)
	f.Log.Info("Starting", "version", cmd.Root().Version, "cluster", f.ClusterName)
	if f.ProfileAddress == "0" || f.ProfileAddress == "" {
		runtime.MemProfileRate = 0 // nobody could read the samples
	}
	go tendMemory(cmd.Context())
	err = reconciler.Run(cmd.Context(), config, f.Options)
	if cmd.Context().Err() != nil {
		f.Log.Info("Stopped")
		return nil
	}
	return err
}

package harness

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cairn-operator/cairn/internal/testtool"
)

// ClusterName is the operator's --cluster-name unless an option says otherwise.
const ClusterName = "test"

// OperatorOptions says how to run the operator. The zero value suits tests.
type OperatorOptions struct {
	// ClusterName defaults to the constant of that name.
	ClusterName string
	// Kinds is --kinds, and defaults to "default". A short list starts sooner.
	Kinds string
	// Namespaces is --namespaces. They are created if missing, and the operator gets Roles in them alone.
	Namespaces []string
	// LeaderElect turns on leader election, with the lease in SystemNamespace.
	LeaderElect bool
	// RealTime keeps the operator's own polls, back-offs and rate limit, which are otherwise made quick.
	RealTime bool
	// Resync is --resync-interval, for a test of what the operator finds by itself in AWS.
	Resync time.Duration
	// NoPeriodicChecks puts the resync out of reach and turns drift checks off, so that neither hides a missing wake-up.
	NoPeriodicChecks bool
	// Args and Env come last, so they win.
	Args, Env []string
	// User replaces the ServiceAccount that OperatorUser would make.
	User *User
}

// Operator is a `cairn run` process. Its log and options carry over a restart.
type Operator struct {
	*Process
	// Options may be changed before Restart. To change Namespaces, also set User to nil.
	Options OperatorOptions
	// MetricsURL and HealthURL have no path, and change on every start.
	MetricsURL, HealthURL string

	cluster *Cluster
	cloud   *Cloud
	logPath string
}

// StartOperator starts an operator and waits until it is ready. With a nil cloud, Env must hold the AWS settings.
func (c *Cluster) StartOperator(ctx context.Context, cloud *Cloud, options OperatorOptions) (*Operator, error) {
	logPath, err := c.newFile("operator-*.log")
	if err != nil {
		return nil, err
	}
	o := &Operator{Options: options, cluster: c, cloud: cloud, logPath: logPath}
	if err := o.Restart(ctx); err != nil {
		return nil, err
	}
	return o, nil
}

// Restart stops the operator if it is running, starts it, and waits until it is ready.
func (o *Operator) Restart(ctx context.Context) error {
	if o.Process != nil && o.Running() {
		if err := o.Stop(); err != nil {
			return fmt.Errorf("stopping the operator: %w\n%s", err, o.LogTail())
		}
	}
	binary, err := Binary()
	if err != nil {
		return err
	}
	if o.Options.User == nil {
		if o.Options.User, err = o.cluster.OperatorUser(ctx, o.Options.Namespaces...); err != nil {
			return err
		}
	}
	return retryOnTakenPort(func() error { return o.start(ctx, binary) })
}

// LoggedErrors returns the lines of the log that are errors.
func (o *Operator) LoggedErrors() (lines []string) {
	for line := range strings.Lines(o.Logs()) {
		if strings.Contains(line, `"level":"ERROR"`) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (o *Operator) start(ctx context.Context, binary string) error {
	addresses, err := FreeAddresses(2)
	if err != nil {
		return err
	}
	o.MetricsURL, o.HealthURL = "http://"+addresses[0], "http://"+addresses[1]
	args := append(o.Options.args(), "--metrics-bind-address="+addresses[0], "--health-probe-bind-address="+addresses[1])
	env := append(baseEnv(o.cluster.Dir), "KUBECONFIG="+o.Options.User.Kubeconfig)
	if o.cloud != nil {
		env = append(env, o.cloud.Env()...)
	}
	p, err := StartProcess(o.logPath, append(env, o.Options.Env...), binary, args...)
	if err != nil {
		return err
	}
	o.Process = p
	o.cluster.processes = append(o.cluster.processes, p)
	if err := p.waitServing(ctx, http.DefaultClient, o.HealthURL+"/readyz"); err != nil {
		p.Kill()
		return err
	}
	return nil
}

func (o OperatorOptions) args() []string {
	args := []string{
		"run",
		"--cluster-name=" + cmp.Or(o.ClusterName, ClusterName),
		"--kinds=" + cmp.Or(o.Kinds, "default"),
		fmt.Sprintf("--leader-elect=%t", o.LeaderElect),
		"--leader-election-namespace=" + SystemNamespace,
	}
	if len(o.Namespaces) > 0 {
		args = append(args, "--namespaces="+strings.Join(o.Namespaces, ","))
	}
	if !o.RealTime {
		args = append(args, "--time-scale=0.05", "--aws-qps=200")
	}
	if o.Resync > 0 {
		args = append(args, "--resync-interval="+o.Resync.String())
	}
	if o.NoPeriodicChecks {
		args = append(args, "--resync-interval=1000h", "--drift-interval=0")
	}
	return append(args, o.Args...)
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("CAIRN_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	return Build("./cmd/cairn")
})

// Binary returns the path of cairn: CAIRN_BINARY, or else a build of the checkout.
func Binary() (string, error) { return binary() }

// Build compiles one of the checkout's programs, such as ./e2e/cmd/shop, and returns its path.
// The path is fixed, so Go skips the link when nothing has changed.
func Build(pkg string) (string, error) {
	root, err := testtool.Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, ".tools", "build", filepath.Base(pkg))
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	// Test packages build at the same time. Each works on a link of its own, and renames it into place.
	next := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer func() { _ = os.Remove(next) }()
	_ = os.Link(path, next) // fails on the first build, which has nothing to reuse
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", next, ".")
	cmd.Dir = filepath.Join(root, pkg) // It may be a module of its own.
	if _, err := Output(cmd); err != nil {
		return "", fmt.Errorf("building %s: %w", pkg, err)
	}
	return path, os.Rename(next, path)
}

package harness

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/cairn-operator/cairn/internal/testtool"
)

// Timeout bounds every wait. It is generous because it only ends tests that have already failed.
const Timeout = 3 * time.Minute

const (
	pollInterval = 50 * time.Millisecond
	stopGrace    = 45 * time.Second
	tailLines    = 40
)

// Process is a child whose output goes to a file.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	err     error       // set before exited is closed
	ended   atomic.Bool // by Kill or Stop, or as WaitExit expected
}

// StartProcess runs a program with exactly the given environment, and appends its output to logPath.
func StartProcess(logPath string, env []string, program string, args ...string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	p := &Process{cmd: exec.Command(program, args...), logPath: logPath, exited: make(chan struct{})}
	p.cmd.Env = append([]string{}, env...)
	p.cmd.Dir = filepath.Dir(logPath)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.SysProcAttr = dieWithParent()

	started := make(chan error)
	go func() {
		// The kernel's parent is the thread that forked, so that thread must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			p.err = p.cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func startTool(dir string, env []string, name string, args ...string) (*Process, error) {
	program, err := testtool.Find(name)
	if err != nil {
		return nil, err
	}
	return StartProcess(filepath.Join(dir, name+".log"), append(baseEnv(dir), env...), program, args...)
}

// baseEnv hides the caller's kubeconfig, proxies and AWS settings from a child.
func baseEnv(home string) []string {
	return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"}
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// WaitExit waits for the process to exit by itself, and returns its status. Env's waits then no longer count that as a crash.
func (p *Process) WaitExit(ctx context.Context) (int, error) {
	if err := Poll(ctx, func(context.Context) (bool, error) { return !p.Running(), nil }); err != nil {
		return 0, fmt.Errorf("waiting for %s to exit: %w\n%s", filepath.Base(p.cmd.Path), err, p.LogTail())
	}
	p.ended.Store(true)
	return p.cmd.ProcessState.ExitCode(), nil
}

// crash returns an error if the process has exited without being asked to.
func (p *Process) crash() error {
	if p.Running() || p.ended.Load() {
		return nil
	}
	return fmt.Errorf("%s ended by itself: %s", filepath.Base(p.cmd.Path), p.cmd.ProcessState)
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	p.ended.Store(true)
	_ = p.cmd.Process.Kill() // fails only if it has exited
	<-p.exited
}

// Stop sends SIGTERM. It returns an error unless the process exits in time with status 0.
func (p *Process) Stop() error {
	p.ended.Store(true)
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has exited
	_ = p.Resume()                            // a paused process would never see the signal
	select {
	case <-p.exited:
		return p.err
	case <-time.After(stopGrace):
		p.Kill()
		return fmt.Errorf("%s was still running %s after SIGTERM", p.cmd.Path, stopGrace)
	}
}

// Logs returns everything that the process has printed.
func (p *Process) Logs() string {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// LogTail returns the last lines of Logs.
func (p *Process) LogTail() string {
	lines := strings.Split(strings.TrimSpace(p.Logs()), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// waitServing waits for a URL to answer 200, and gives up at once if the process exits.
func (p *Process) waitServing(ctx context.Context, client *http.Client, url string) error {
	err := Poll(ctx, func(ctx context.Context) (bool, error) {
		if err := p.crash(); err != nil {
			return false, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return false, err
		}
		response, err := client.Do(request)
		if err != nil {
			return false, nil
		}
		return response.StatusCode == http.StatusOK, response.Body.Close()
	})
	if err != nil {
		return fmt.Errorf("waiting for %s at %s: %w\n%s", filepath.Base(p.cmd.Path), url, err, p.LogTail())
	}
	return nil
}

// Poll calls done until it reports true or an error, for at most Timeout.
// CAIRN_TEST_TIMEOUT, such as 30s, replaces that bound, so that a test under repair fails sooner.
func Poll(ctx context.Context, done func(context.Context) (bool, error)) error {
	timeout, err := time.ParseDuration(cmp.Or(os.Getenv("CAIRN_TEST_TIMEOUT"), Timeout.String()))
	if err != nil {
		return fmt.Errorf("CAIRN_TEST_TIMEOUT: %w", err)
	}
	return wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, done)
}

// Output runs a command and returns its standard output. Its error wraps the exec.ExitError and holds standard error.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// FreeAddresses returns n different loopback addresses that nothing listens on.
func FreeAddresses(n int) ([]string, error) {
	addresses := make([]string, n)
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// retryOnTakenPort starts again when another program took a port between FreeAddresses and its use.
func retryOnTakenPort(start func() error) error {
	const attempts = 3
	var err error
	for range attempts {
		if err = start(); err == nil || !strings.Contains(strings.ToLower(err.Error()), "address already in use") {
			break
		}
	}
	return err
}

package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const childLog = "CAIRN_HARNESS_CHILD_LOG"

func TestAPausedProcessRunsOnlyOnceResumed(t *testing.T) {
	p, err := StartProcess(filepath.Join(t.TempDir(), "log"), nil, "sh", "-c", `trap "exit 3" USR1; echo ready; while :; do :; done`)
	require.NoError(t, err)
	defer p.Kill()
	require.NoError(t, Poll(t.Context(), func(context.Context) (bool, error) { return p.Logs() != "", p.crash() }))
	require.False(t, frozen(p.PID()))

	require.NoError(t, p.Pause(t.Context()))
	require.NoError(t, p.cmd.Process.Signal(syscall.SIGUSR1))
	require.True(t, frozen(p.PID()))

	require.NoError(t, p.Resume())
	status, err := p.WaitExit(t.Context())
	require.NoError(t, err)
	require.Equal(t, 3, status)
	require.NoError(t, p.crash())
}

// The test binary runs itself as the parent, which is then killed.
func TestChildDiesWithItsParent(t *testing.T) {
	if log := os.Getenv(childLog); log != "" {
		child, err := StartProcess(log, nil, "sleep", "600")
		require.NoError(t, err)
		fmt.Println(child.PID())
		<-child.exited
		return
	}

	dir := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	env := append(baseEnv(dir), childLog+"="+filepath.Join(dir, "child.log"))
	parent, err := StartProcess(filepath.Join(dir, "parent.log"), env, self, "-test.run=^"+t.Name()+"$")
	require.NoError(t, err)
	defer parent.Kill()
	require.NoError(t, Poll(t.Context(), func(context.Context) (bool, error) {
		return strings.HasSuffix(parent.Logs(), "\n"), parent.crash()
	}))
	pid, err := strconv.Atoi(strings.TrimSpace(parent.Logs()))
	require.NoError(t, err)

	alive := func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err == nil && !strings.Contains(string(stat), ") Z ")
	}
	require.True(t, alive())
	parent.Kill()
	require.NoError(t, Poll(t.Context(), func(context.Context) (bool, error) { return !alive(), nil }))
}

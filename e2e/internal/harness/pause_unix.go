//go:build unix

package harness

import (
	"context"
	"syscall"
)

// Pause freezes the process, as a stalled machine would, until Resume. Its connections stay open and its clocks run on.
func (p *Process) Pause(ctx context.Context) error {
	if err := p.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return Poll(ctx, func(context.Context) (bool, error) { return frozen(p.PID()) || !p.Running(), nil })
}

// Resume ends a Pause.
func (p *Process) Resume() error { return p.cmd.Process.Signal(syscall.SIGCONT) }

//go:build !unix

package harness

import (
	"context"
	"errors"
)

// Pause needs signals that this system lacks.
func (p *Process) Pause(context.Context) error { return errors.ErrUnsupported }

// Resume needs signals that this system lacks.
func (p *Process) Resume() error { return errors.ErrUnsupported }

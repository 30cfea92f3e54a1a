package ui

import (
	"context"
	"io"

	"github.com/spf13/cobra"
)

// Input returns a command's standard input, which gives up when the command is interrupted.
func Input(cmd *cobra.Command) io.Reader { return interruptible{cmd.Context(), cmd.InOrStdin()} }

type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	// An interrupted read goes on in the background, so it gets its own buffer and must not write to p.
	buffer := make([]byte, min(len(p), 64<<10))
	done := make(chan struct{})
	var n int
	var err error
	go func() {
		defer close(done)
		n, err = r.source.Read(buffer)
	}()
	select {
	case <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

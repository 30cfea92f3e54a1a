package status

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

// redrawEvery is how often elapsed times are updated, and the objects outside the watch are read again.
const redrawEvery = 2 * time.Second

// follow redraws the tree on a terminal. Elsewhere it prints the tree once, and then each change.
func (f *flags) follow(cmd *cobra.Command, v *view) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	gaps := v.snapshot.Gaps()
	edits := v.snapshot.Watch(ctx)
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for previous := (*graph)(nil); ; {
		g := v.graph(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		done := f.exitCode && (verdict(g) == nil || g.count(stalled) > 0)
		if err := f.update(cmd.OutOrStdout(), previous, g, v.snapshot.Gaps(), done); err != nil {
			return err
		}
		if now := v.snapshot.Gaps(); len(now) > len(gaps) {
			ui.Warnf(cmd.ErrOrStderr(), "%s; trying again", strings.Join(now, "; "))
		}
		if done {
			return verdict(g)
		}
		previous = g
		gaps = v.snapshot.Gaps()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case edit := <-edits:
			edit()
			for range len(edits) {
				(<-edits)()
			}
		}
	}
}

func (f *flags) update(w io.Writer, previous, g *graph, gaps []string, last bool) (err error) {
	switch {
	case f.format == ui.Text && ui.IsTerminal(w):
		screen := drawTree(g, ui.PainterFor(w), time.Now()) + ui.Clean(strings.Join(gaps, "; "))
		if !last {
			screen = fit(screen, ui.Height(w))
		}
		err = ui.Redraw(w, screen+"\n")
	case previous == nil, f.format == ui.JSON && len(transitions(previous, g)) > 0:
		err = f.write(w, g)
	default:
		for _, line := range transitions(previous, g) {
			if _, err = fmt.Fprintln(w, time.Now().Format(time.TimeOnly), line); err != nil {
				break
			}
		}
	}
	return err
}

// fit drops the middle of a tree that is taller than the terminal, and keeps its summary.
func fit(screen string, height int) string {
	lines := strings.Split(screen, "\n")
	if height < 6 || len(lines) < height {
		return screen
	}
	more := fmt.Sprintf("... %d more lines; name one object to see less", len(lines)-height+2)
	return strings.Join(slices.Concat(lines[:height-4], []string{more}, lines[len(lines)-2:]), "\n")
}

// transitions describes each object whose state differs between two graphs.
func transitions(previous, g *graph) []string {
	describe := func(n *node) string {
		text := g.name(n.id) + " " + n.Reason
		if g.saysMessage(n) {
			text += ": " + n.Message
		}
		if event := n.unsaidEvent(); event != "" {
			text += " (latest event: " + event + ")"
		}
		if n.Password != "" {
			text += " (password unconfirmed: " + n.Password + ")"
		}
		if n.Update != "" {
			text += " (update pending: " + n.Update + ")"
		}
		if n.Drift != "" {
			text += " (drifted: " + n.Drift + ")"
		}
		return ui.Clean(text)
	}
	var lines []string
	for _, n := range g.sorted() {
		if old := previous.nodes[n.id]; !isData(n.id) && (old == nil || describe(old) != describe(n)) {
			lines = append(lines, describe(n))
		}
	}
	for _, gone := range previous.asked {
		if g.nodes[gone] == nil {
			lines = append(lines, ui.Clean(g.name(gone))+" Deleted")
		}
	}
	return lines
}

package status

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/resolve"
)

type flags struct {
	cluster.Flags
	format                       string
	watch, exitCode, failIfEmpty bool
}

// Command returns "cairn status".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "status [KIND/NAME]",
		Short: "Show objects, what they refer to, and why any is not ready",
		Example: `  cairn status -n shop
  cairn status IAMRole/worker --watch --exit-code
  cairn status Blueprint/inbox
  cairn status -A -o mermaid`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: f.CompleteObjects,
		RunE:              f.run,
	}
	f.Register(cmd, "the namespace (default: the context's)")
	f.RegisterAll(cmd)
	ui.FormatFlag(cmd, &f.format, ui.Text, ui.JSON, ui.Mermaid)
	cmd.Flags().BoolVarP(&f.watch, "watch", "w", false, "show progress as it happens")
	cmd.Flags().BoolVar(&f.exitCode, "exit-code", false,
		"exit 5 if anything is not ready, and 6 if anything is stalled; with --watch, wait for 0 or 6")
	cmd.Flags().BoolVar(&f.failIfEmpty, "fail-if-empty", false, "exit 5 at once if there is no object to show, also with --watch")
	return cmd
}

func (f *flags) run(cmd *cobra.Command, args []string) error {
	switch {
	case f.All && len(args) > 0:
		return ui.Usagef("KIND/NAME is in one namespace; use -n in place of -A")
	case f.watch && f.format == ui.Mermaid:
		return ui.Usagef("--watch works with -o text and -o json")
	}
	client, err := f.Connect(cmd)
	if err != nil {
		return err
	}
	v, err := f.open(cmd, client, args)
	if err != nil {
		return err
	}
	if err := f.checkNotEmpty(cmd, v); err != nil {
		return err
	}
	if f.watch {
		return f.follow(cmd, v)
	}
	g := v.graph(cmd.Context())
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if err := f.write(cmd.OutOrStdout(), g); err != nil || !f.exitCode {
		return err
	}
	return verdict(g)
}

// checkNotEmpty keeps an install that made no object from passing for one that is ready.
func (f *flags) checkNotEmpty(cmd *cobra.Command, v *view) error {
	switch {
	case v.only != nil || len(v.snapshot.Sorted()) > 0:
	case f.failIfEmpty:
		return ui.Exit{Code: ui.ExitNotReady, Message: "--fail-if-empty: there are no objects; check the namespace, and that the install worked"}
	case f.exitCode:
		ui.Warnf(cmd.ErrOrStderr(), "there are no objects, which counts as ready; add --fail-if-empty to make it a failure")
	}
	return nil
}

// view is the part of a cluster that was asked for.
type view struct {
	client *cluster.Client
	// snapshot is nil where one object is shown once, since that needs no right to list.
	snapshot *cluster.Snapshot
	only     []id
	home     string
}

func (f *flags) open(cmd *cobra.Command, client *cluster.Client, args []string) (*view, error) {
	v := &view{client: client, home: client.Namespace}
	if f.All {
		v.home = ""
	}
	if len(args) > 0 {
		which, err := identify(client, args[0])
		if err != nil {
			return nil, err
		}
		if exists, err := v.exists(cmd.Context(), which); err != nil {
			return nil, err
		} else if !exists && (!f.watch || f.failIfEmpty) {
			absent := ui.Exit{Code: ui.ExitFailure}
			if f.failIfEmpty {
				absent.Code = ui.ExitNotReady
			}
			absent.Message = fmt.Sprintf("there is no %s/%s", which.Kind, which.Name)
			if which.Namespace != "" {
				absent.Message += " in the namespace " + which.Namespace
			}
			return nil, absent
		}
		v.only = []id{which}
		if !f.watch {
			return v, nil
		}
	}
	var err error
	v.snapshot, err = client.ListAndWarn(cmd, f.All)
	return v, err
}

func (v *view) exists(ctx context.Context, which id) (bool, error) {
	if which.Kind == v1alpha1.KindBlueprint {
		blueprint, err := v.client.Blueprint(ctx, which.Name)
		return blueprint != nil, err
	}
	object, err := v.client.Get(ctx, which)
	return object != nil, err
}

func (v *view) graph(ctx context.Context) *graph {
	get := func(which id) (*v1alpha1.Resource, error) { return v.client.Get(ctx, which) }
	if len(v.only) > 0 && v.only[0].Kind == v1alpha1.KindBlueprint {
		blueprint, err := v.client.Blueprint(ctx, v.only[0].Name)
		return buildForBlueprint(v.only[0], blueprint, err, get)
	}
	if v.snapshot == nil {
		return build(v.only, v.home, get)
	}
	asked := v.only
	if asked == nil {
		for _, object := range v.snapshot.Sorted() {
			asked = append(asked, resolve.IDOf(object))
		}
	}
	return build(asked, v.home, func(which id) (*v1alpha1.Resource, error) { return v.snapshot.Get(ctx, which) })
}

func (f *flags) write(w io.Writer, g *graph) (err error) {
	switch f.format {
	case ui.JSON:
		err = ui.WriteJSON(w, g.sorted())
	case ui.Mermaid:
		_, err = io.WriteString(w, drawMermaid(g))
	default:
		_, err = io.WriteString(w, drawTree(g, ui.PainterFor(w), time.Now()))
	}
	return err
}

func verdict(g *graph) error {
	switch {
	case g.count(stalled) > 0:
		return ui.Exit{Code: ui.ExitStalled}
	case g.count(progressing)+g.count(suspended)+g.count(missing) > 0:
		return ui.Exit{Code: ui.ExitNotReady}
	default:
		return nil
	}
}

// Package cli puts the commands together, and turns their errors into messages and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/approve"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bootstrap"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/convert"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/history"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/importer"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/orphans"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/plan"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/render"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/run"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/status"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs a command line, whose first word is the program's name, and returns its exit code.
func Main(ctx context.Context, version string, argv []string, streams Streams) int {
	program, args := strings.TrimSuffix(filepath.Base(argv[0]), ".exe"), argv[1:]
	root := newRoot(version)
	switch program {
	case "kubectl_complete-cairn":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	case "kubectl-cairn":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl cairn"}
	}
	streams.Out, streams.Err = ui.NewOutput(streams.Out), ui.NewOutput(streams.Err)
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	started := false
	prepare(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return ui.ExitInterrupted
	case !started:
		err = ui.Usagef("%s; see '%s --help'", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
	}
	return report(streams.Err, err)
}

func newRoot(version string) *cobra.Command {
	root := &cobra.Command{
		Use:           "cairn",
		Short:         "Manage AWS resources from Kubernetes, one CloudFormation stack for each",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		run.Command(),
		kindsCommand(),
		crdsCommand(),
		schemasCommand(),
		render.Command(),
		plan.Command(),
		status.Command(),
		history.Command(),
		approve.Command(),
		orphans.Command(),
		bootstrap.Command(),
		convert.Command(),
		importer.Command(),
		versionCommand(version),
	)
	return root
}

// prepare writes the program's name into the examples as the user typed it. It makes each command set started when it
// begins to run, so that an earlier error is known to be a usage error.
func prepare(cmd *cobra.Command, started *bool) {
	cmd.Example = strings.ReplaceAll(cmd.Example, " cairn ", " "+cmd.Root().DisplayName()+" ")
	if inner := cmd.RunE; inner != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return inner(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		prepare(child, started)
	}
}

// report prints one line for each error that errors.Join has gathered.
func report(w io.Writer, err error) int {
	for _, each := range split(err) {
		if message := ui.Clean(each.Error()); message != "" {
			// There is nowhere left to report a broken standard error.
			_, _ = fmt.Fprintln(w, ui.PainterFor(w).Paint(ui.Red, "error:"), message)
		}
	}
	var exit ui.Exit
	errors.As(err, &exit)
	return cmp.Or(exit.Code, ui.ExitFailure)
}

// split undoes errors.Join, at any depth.
func split(err error) (errs []error) {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	for _, each := range joined.Unwrap() {
		errs = append(errs, split(each)...)
	}
	return errs
}

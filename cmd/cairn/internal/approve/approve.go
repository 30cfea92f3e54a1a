// Package approve is "cairn approve".
package approve

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/resolve"
)

type flags struct {
	cluster.Flags
	yes, full  bool
	id, format string
}

// Command returns "cairn approve".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "approve KIND/NAME",
		Short: "Show the plan that an object is waiting on, and approve it",
		Example: `  cairn approve RDSDBInstance/orders -n shop
  cairn approve RDSDBInstance/orders --id plan-3f9a1c2b7d04 --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: f.CompleteObjects,
		RunE:              f.run,
	}
	f.Register(cmd, "the namespace (default: the context's)")
	ui.FormatFlag(cmd, &f.format, ui.Text, ui.JSON)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.full, "full", false, "show what a large plan leaves out, by reading the stack with your AWS credentials")
	cmd.Flags().StringVar(&f.id, "id", "", "approve only the plan with this id")
	return cmd
}

func (f *flags) run(cmd *cobra.Command, args []string) error {
	// An unset shell variable must not turn "only this plan" into "any plan".
	if cmd.Flags().Changed("id") && f.id == "" {
		return ui.Usagef("--id is empty; give the id in status.plan.id")
	}
	client, err := f.Connect(cmd)
	if err != nil {
		return err
	}
	named, err := client.Identify(args[0])
	if err != nil {
		return err
	}
	read := func(wanted string) (*v1alpha1.Resource, error) {
		object, err := client.Get(cmd.Context(), named)
		if err != nil {
			return nil, err
		}
		return object, checkPending(named, object, wanted)
	}
	object, err := read(f.id)
	if err != nil {
		return err
	}
	plan := object.Status.Plan
	if f.full && changes.AreCut(plan.Changes) {
		if plan, err = inFull(cmd, client, object); err != nil {
			return fmt.Errorf("not approved: cannot show all of the plan: %w", err)
		}
	}
	if err := f.show(cmd.OutOrStdout(), named, plan); err != nil {
		return err
	}
	if changes.AreCut(plan.Changes) {
		ui.Warnf(cmd.ErrOrStderr(), "part of this plan is left out, and an approval covers all of it; see the rest with --full")
	}
	if object.Annotations[v1alpha1.AnnotationApprove] == plan.ID {
		cmd.PrintErrln("This plan is already approved.")
		return nil
	}
	if !f.yes {
		if err := confirm(ui.Input(cmd), cmd.ErrOrStderr(), ui.IsTerminal(cmd.InOrStdin())); err != nil {
			return err
		}
		// A person may take a while to answer.
		if _, err := read(plan.ID); err != nil {
			return err
		}
	}
	if err := client.Annotate(cmd.Context(), object, v1alpha1.AnnotationApprove, plan.ID); err != nil {
		return err
	}
	cmd.PrintErrf("Approved. To follow it: %s status %s/%s -n %s --watch\n",
		cmd.Root().DisplayName(), named.Kind, named.Name, named.Namespace)
	return nil
}

// checkPending returns nil if the object has a plan for its present spec, with the wanted id if that is given.
func checkPending(named v1alpha1.ObjectReference, object *v1alpha1.Resource, wanted string) error {
	switch {
	case object == nil:
		return fmt.Errorf("there is no %s/%s in the namespace %s", named.Kind, named.Name, named.Namespace)
	case object.Status.ObservedGeneration != object.Generation:
		return fmt.Errorf("the operator has not seen the latest edit of %s yet; try again in a moment", named)
	case object.Status.Plan == nil || object.Status.Plan.Automatic:
		reason := cmp.Or(resolve.ReadyCondition(object.Status.Conditions).Reason, "unknown")
		return fmt.Errorf("%s has no plan to approve; its state is %s", named, reason)
	case wanted != "" && object.Status.Plan.ID != wanted:
		return fmt.Errorf("the plan of %s is now %s, not %s; nothing was approved", named, object.Status.Plan.ID, wanted)
	default:
		return nil
	}
}

func (f *flags) show(w io.Writer, named v1alpha1.ObjectReference, plan *v1alpha1.Plan) error {
	if f.format == ui.JSON {
		return ui.WriteJSON(w, plan)
	}
	lines := []string{ui.Clean(fmt.Sprintf("Plan %s for %s %s:", plan.ID, named, changes.Purpose(plan)))}
	lines = append(lines, changes.Lines(plan.Changes, ui.PainterFor(w))...)
	if len(plan.Changes) == 0 && plan.Purpose == v1alpha1.PlanUpdate {
		lines = append(lines, "no resource changes: only the stack's outputs, or Cairn's record on it")
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n  "))
	return err
}

func confirm(in io.Reader, prompt io.Writer, terminal bool) error {
	if !terminal {
		return errors.New("not approved: there is no terminal to ask on; give --yes, and --id to name the plan")
	}
	if _, err := io.WriteString(prompt, "\nApprove this plan? [y/N] "); err != nil {
		return err
	}
	answer, err := bufio.NewReader(in).ReadString('\n')
	if err != nil {
		return fmt.Errorf("not approved: %w", err)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("not approved")
	}
	return nil
}

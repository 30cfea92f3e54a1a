// Package approve is "cairn approve".
package approve

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/cluster"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/resolve"
)

type flags struct {
	cluster.Flags
	yes, full, inPlace          bool
	ids                         []string
	selector, blueprint, format string
}

// Command returns "cairn approve".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "approve [KIND/NAME]",
		Short: "Show the plans that objects are waiting on, and approve them",
		Example: `  cairn approve RDSDBInstance/orders -n shop
  cairn approve RDSDBInstance/orders --id plan-3f9a1c2b7d04 --yes
  cairn approve RDSDBCluster/orders --in-place
  cairn approve -l team=shop
  cairn approve --blueprint inbox -A`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: f.CompleteObjects,
		RunE:              f.run,
	}
	f.Register(cmd, "the namespace (default: the context's)")
	f.RegisterAll(cmd)
	ui.FormatFlag(cmd, &f.format, ui.Text, ui.JSON)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.full, "full", false, "show what a large plan leaves out, by reading AWS with your own credentials")
	cmd.Flags().BoolVar(&f.inPlace, "in-place", false, "send the update with replacement still denied; a denial becomes a new plan")
	cmd.Flags().StringSliceVar(&f.ids, "id", nil, "approve only the plans with these ids")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "the objects with these labels, in place of KIND/NAME")
	cmd.Flags().StringVar(&f.blueprint, "blueprint", "", "the instances of the Blueprint with this name or kind, in place of KIND/NAME")
	return cmd
}

func (f *flags) run(cmd *cobra.Command, args []string) error {
	// An unset shell variable must not turn "only these plans" into "any plan".
	for _, empty := range []struct {
		is         bool
		flag, give string
	}{
		{len(f.ids) == 0 || slices.Contains(f.ids, ""), "id", "the id in status.plan.id"},
		{strings.TrimSpace(f.selector) == "", "selector", "labels such as team=shop"},
		{f.blueprint == "", "blueprint", "a Blueprint's name"},
	} {
		if empty.is && cmd.Flags().Changed(empty.flag) {
			return ui.Usagef("--%s is empty; give %s", empty.flag, empty.give)
		}
	}
	switch many := f.selector != "" || f.blueprint != ""; {
	case len(args) == 0 && !many:
		return ui.Usagef("give KIND/NAME, or select objects with -l or --blueprint")
	case len(args) == 0:
		return f.runMany(cmd)
	case many || f.All:
		return ui.Usagef("%s is one object; leave it out to use -l, --blueprint or -A", args[0])
	case len(f.ids) > 1:
		return ui.Usagef("%s has one plan; give one --id", args[0])
	default:
		return f.runOne(cmd, args[0])
	}
}

func (f *flags) scope() approval.Scope {
	if f.inPlace {
		return approval.InPlace
	}
	return approval.Whole
}

const partlyShown = "part of this plan is left out, and an approval covers all of it; see the rest with --full"

func (f *flags) runOne(cmd *cobra.Command, argument string) error {
	client, err := f.Connect(cmd)
	if err != nil {
		return err
	}
	named, err := client.Identify(argument)
	if err != nil {
		return err
	}
	object, err := awaitPlan(cmd.Context(), client, named, func() { cmd.PrintErrln("Waiting for the operator to plan the latest edit.") })
	if err != nil {
		return err
	}
	if err := checkPending(named, object, cmp.Or(f.ids...)); err != nil {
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
		ui.Warnf(cmd.ErrOrStderr(), partlyShown)
	}
	if approval.Given(object, plan) == f.scope() {
		cmd.PrintErrln("This plan is already approved.")
		return nil
	}
	if err := checkApprovable(object, f.scope()); err != nil {
		return fmt.Errorf("not approved: %w", err)
	}
	if around, err := client.List(cmd.Context(), named.Namespace); err != nil {
		ui.Warnf(cmd.ErrOrStderr(), "other objects' edits may be waiting for this plan: %v", err)
	} else if more := releases(plan, heldEdits(around.Sorted())[named]); more != "" {
		ui.Warnf(cmd.ErrOrStderr(), "this plan %s", more)
	}
	if !f.inPlace && approval.OffersInPlace(plan) {
		cmd.PrintErrln(inPlaceHint)
	}
	if !f.yes {
		if err := confirm(ui.Input(cmd), cmd.ErrOrStderr(), ui.IsTerminal(cmd.InOrStdin())); err != nil {
			return err
		}
	}
	if err := approveShown(cmd.Context(), client, named, plan, f.scope()); err != nil {
		return err
	}
	cmd.PrintErrf("Approved. To follow it: %s status %s/%s -n %s --watch\n",
		cmd.Root().DisplayName(), named.Kind, named.Name, named.Namespace)
	return nil
}

const inPlaceHint = "This approval allows a replacement. With --in-place the update is tried with replacement still denied."

// approveShown approves a plan if it is still the object's: a person may have taken a while to answer.
func approveShown(ctx context.Context, live objects, named v1alpha1.ObjectReference, shown *v1alpha1.Plan, scope approval.Scope) error {
	object, err := live.Get(ctx, named)
	if err != nil {
		return err
	}
	if err := checkPending(named, object, shown.ID); err != nil {
		return err
	}
	if err := checkApprovable(object, scope); err != nil {
		return err
	}
	return live.Annotate(ctx, object, v1alpha1.AnnotationApprove, approval.Value(shown, scope))
}

// checkApprovable says why approving an object's plan would not do what is asked.
func checkApprovable(object *v1alpha1.Resource, scope approval.Scope) error {
	plan := object.Status.Plan
	if err := approval.CheckPossible(plan.Changes); err != nil {
		return fmt.Errorf("it cannot succeed: %w", err)
	}
	if scope != approval.InPlace {
		return nil
	}
	if err := approval.CheckInPlace(plan); err != nil {
		return fmt.Errorf("--in-place does not fit this plan, since %w", err)
	}
	if approval.Given(object, plan) == approval.Whole && object.Status.Operation != nil {
		return errors.New("--in-place comes too late: the plan was approved whole, and its update is under way")
	}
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
	_, err := io.WriteString(w, describe(named, plan, ui.PainterFor(w)))
	return err
}

func describe(named v1alpha1.ObjectReference, plan *v1alpha1.Plan, paint ui.Painter) string {
	return body(fmt.Sprintf("Plan %s for %s %s:", plan.ID, named, changes.Purpose(plan)), plan, paint)
}

func body(headline string, plan *v1alpha1.Plan, paint ui.Painter) string {
	lines := append([]string{ui.Clean(headline)}, changes.Lines(plan.Changes, paint)...)
	if len(plan.Changes) == 0 && plan.Purpose == v1alpha1.PlanUpdate {
		lines = append(lines, "no resource changes: only the stack's outputs, or Cairn's record on it")
	}
	return strings.Join(lines, "\n  ") + "\n"
}

func confirm(in io.Reader, prompt io.Writer, terminal bool) error {
	if !terminal {
		return errors.New("not approved: there is no terminal to ask on; give --yes, and --id to name the plan")
	}
	return ask(bufio.NewReader(in), prompt, "Approve this plan?")
}

var errDeclined = errors.New("not approved")

func ask(answers *bufio.Reader, prompt io.Writer, question string) error {
	if _, err := fmt.Fprintf(prompt, "\n%s [y/N] ", ui.Clean(question)); err != nil {
		return err
	}
	answer, err := answers.ReadString('\n')
	if err != nil {
		return fmt.Errorf("not approved: %w", err)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

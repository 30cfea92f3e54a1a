// Package changes puts a plan's changes into words, for plan and approve alike.
package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/diff"
)

var verbs = map[v1alpha1.ChangeAction]string{
	v1alpha1.ActionAdd: "add", v1alpha1.ActionModify: "modify", v1alpha1.ActionReplace: "replace", v1alpha1.ActionMayReplace: "may replace",
	v1alpha1.ActionRemove: "remove", v1alpha1.ActionImport: "import", v1alpha1.ActionAbandon: "abandon",
}

var fates = map[v1alpha1.Fate]string{
	v1alpha1.FateDeleted:     "the old resource is deleted",
	v1alpha1.FateRetained:    "the old resource stays in AWS, outside the stack",
	v1alpha1.FateSnapshotted: "the old resource is deleted after a snapshot",
}

var purposes = map[v1alpha1.PlanPurpose]string{
	v1alpha1.PlanUpdate:       "updates the stack",
	v1alpha1.PlanSetPassword:  "gives the database the new value of its secret, and then publishes that",
	v1alpha1.PlanRevertDrift:  "undoes changes made outside Cairn",
	v1alpha1.PlanRecreate:     "makes a new, empty stack in place of one that vanished",
	v1alpha1.PlanSkipRollback: "finishes a failed rollback without the resources that fail",
	v1alpha1.PlanAbandon:      "deletes the stack and leaves its remaining resources in AWS",
	v1alpha1.PlanImport:       "imports a resource that exists, and then brings it to the spec",
	v1alpha1.PlanReimport:     "deletes the stack, keeps its resource, and imports that into a new stack",
	v1alpha1.PlanDelete:       "deletes the stack of a protected object that has been deleted",
}

// Purpose says what approving a plan does.
func Purpose(plan *v1alpha1.Plan) string { return cmp.Or(purposes[plan.Purpose], string(plan.Purpose)) }

// Current returns an object's plan, unless it was made for an earlier generation.
func Current(object *v1alpha1.Resource) *v1alpha1.Plan {
	if object.Status.ObservedGeneration != object.Generation {
		return nil
	}
	return object.Status.Plan
}

// Replaces reports whether any change does or may replace a resource.
func Replaces(changes []v1alpha1.Change) bool {
	return slices.ContainsFunc(changes, func(c v1alpha1.Change) bool {
		return c.Action == v1alpha1.ActionReplace || c.Action == v1alpha1.ActionMayReplace
	})
}

// AreCut reports whether stored changes lack part of what differs.
func AreCut(changes []v1alpha1.Change) bool { return slices.ContainsFunc(changes, diff.IsCut) }

// Headline says what happens to one resource.
func Headline(change v1alpha1.Change) string {
	text := fmt.Sprintf("%s %s (%s)",
		cmp.Or(verbs[change.Action], string(change.Action)), change.Resource, strings.TrimSpace(change.Type+" "+change.ID))
	for _, more := range []string{fates[change.OldResource], change.Note, approval.Advice(change)} {
		if more != "" {
			text += "; " + more
		}
	}
	return text
}

// Effect says whether a property's change replaces its resource.
func Effect(property v1alpha1.PropertyChange) string {
	return map[v1alpha1.Replacement]string{
		v1alpha1.ReplacesAlways: "forces replacement", v1alpha1.ReplacesSometimes: "may force replacement",
	}[property.Replaces]
}

// Lines describes changes, each resource followed by its properties.
func Lines(changes []v1alpha1.Change, paint ui.Painter) []string {
	var lines []string
	for _, change := range changes {
		colour := ui.Plain
		if change.OldResource != "" {
			colour = ui.Red
		}
		lines = append(lines, paint.Paint(colour, Headline(change)))
		for _, property := range change.Properties {
			lines = append(lines, "  "+PropertyLine(property, paint))
		}
	}
	return lines
}

// PropertyLine describes one property's change.
func PropertyLine(p v1alpha1.PropertyChange, paint ui.Painter) string {
	var line string
	switch {
	case p.Name == diff.LeftOut:
		line = paint.Paint(ui.Red, "! left out: "+p.After)
	case diff.IsKept(p.Name):
		line = "= " + p.Name + ": " + p.After
	case diff.IsUnchecked(p.Name):
		line = paint.Paint(ui.Yellow, strings.TrimSuffix("? "+p.Name+": "+p.After, ": "))
	case p.Before == "" && p.After == "":
		line = paint.Paint(ui.Yellow, "~ "+p.Name)
	case p.Before == "":
		line = paint.Paint(ui.Green, "+ "+p.Name+": "+p.After)
	case p.After == "":
		line = paint.Paint(ui.Red, "- "+p.Name+": "+p.Before)
	default:
		line = paint.Paint(ui.Yellow, "~ "+p.Name+": "+p.Before+" -> "+p.After)
	}
	if effect := Effect(p); effect != "" {
		line += "  " + paint.Paint(ui.Red, "("+effect+")")
	}
	return line
}

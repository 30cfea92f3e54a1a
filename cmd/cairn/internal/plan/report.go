package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/changes"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// report is the whole plan, as -o json shows it.
type report struct {
	Objects []*entry `json:"objects"`
	// Warnings say what the plan could not take into account, and then repeat InputWarnings as text.
	Warnings      []string         `json:"warnings,omitempty"`
	InputWarnings []bundle.Warning `json:"inputWarnings,omitempty"`

	// problems are those of the input, each with its file and line.
	problems error
	// strict fails a plan that has InputWarnings.
	strict bool
}

type wording struct {
	action              action
	sign, verb, counted string
	colour              ui.Colour
}

// importing is a creation to scripts, since the object is new. A person must not take it for a new resource.
var importing = wording{create, "+", "import", "to import", ui.Green}

var wordings = []wording{
	{create, "+", "create", "to create", ui.Green},
	importing,
	{update, "~", "update", "to update", ui.Yellow},
	{replace, "!", "replace", "to replace", ui.Red},
	{mayReplace, "?", "may replace", "that may be replaced", ui.Red},
	{move, ">", "move", "to move", ui.Yellow},
	{observe, "@", "observe", "to observe", ui.Green},
	{remove, "-", "delete", "to delete", ui.Red},
	{failed, "x", "error", "with an error", ui.Red},
	{unchanged, "=", "no change", "unchanged", ui.Plain},
}

func (e *entry) wording() wording {
	if e.imports && e.Action == create {
		return importing
	}
	return wordings[slices.IndexFunc(wordings, func(w wording) bool { return w.action == e.Action })]
}

// headline says what happens to an object, without naming it.
func (e *entry) headline() string {
	text := e.wording().verb + e.Deletion.phrase()
	if e.MovedFrom != nil && e.Action == move {
		text += " from " + e.names([]id{*e.MovedFrom})
	} else if e.MovedFrom != nil {
		text += " as it moves from " + e.names([]id{*e.MovedFrom})
	}
	if e.WaitsForApproval {
		text += ", waits for approval"
	} else if e.Action == replace && len(e.Changes) > 0 {
		text += ", without waiting for approval"
	}
	if len(e.After) > 0 {
		text += ", after " + e.names(e.After)
	}
	if !e.InFile && e.Action != remove {
		text += " (not in the file)"
	}
	return text
}

// names lists other objects as a reference from this one would.
func (e *entry) names(others []id) string {
	names := make([]string, len(others))
	for i, other := range others {
		names[i] = resolve.NameFrom(other, e.Namespace)
	}
	return few(names)
}

func few(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprint(strings.Join(names[:most], ", "), " and ", len(names)-most, " more")
	}
	return strings.Join(names, ", ")
}

func (r report) summary() string {
	var parts []string
	for _, w := range wordings {
		if n := r.count(func(e *entry) bool { return e.wording() == w }); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", w.counted))
		}
	}
	if n := r.count(func(e *entry) bool { return e.Deletion != nil && e.Deletion.LosesData }); n > 0 {
		parts = append(parts, fmt.Sprint(n, " whose data is lost"))
	}
	if n := r.count(func(e *entry) bool { return e.Pending != nil }); n > 0 {
		parts = append(parts, ui.Count(n, "plan")+" already pending")
	}
	if len(parts) == 0 {
		return "no objects"
	}
	return strings.Join(parts, ", ")
}

func (r report) count(test func(*entry) bool) int {
	return len(slices.DeleteFunc(slices.Clone(r.Objects), func(e *entry) bool { return !test(e) }))
}

// shown leaves out the objects about which there is nothing to say.
func (r report) shown() []*entry {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(e *entry) bool { return e.Action == unchanged && len(e.Notes) == 0 })
}

func (r report) text(paint ui.Painter) string {
	var text strings.Builder
	for _, e := range r.shown() {
		lines := []string{paint.Paint(e.wording().colour, fmt.Sprintf("%s %s: %s", e.wording().sign, e.id, e.headline()))}
		if e.Error != "" {
			lines = append(lines, paint.Paint(ui.Red, e.Error))
		}
		lines = append(lines, changes.Lines(e.Changes, paint)...)
		for _, setting := range e.Settings {
			lines = append(lines, changes.PropertyLine(setting, paint))
		}
		for _, note := range e.Notes {
			lines = append(lines, ui.Clean("note: "+note))
		}
		if e.Pending != nil {
			lines = append(lines, ui.Clean("pending plan "+e.Pending.ID+" "+changes.Purpose(e.Pending)+":"))
			for _, line := range changes.Lines(e.Pending.Changes, paint) {
				lines = append(lines, "  "+line)
			}
		}
		text.WriteString(strings.Join(lines, "\n    ") + "\n\n")
	}
	return text.String() + "Plan: " + r.summary() + ".\n"
}

func (r report) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "### Cairn plan: %s\n", r.summary())
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "\n> Warning: %s\n", prose(warning))
	}
	for _, e := range r.shown() {
		fmt.Fprintf(&text, "\n#### %s: %s\n", code(e.String()), e.headline())
		if e.Error != "" {
			fmt.Fprintf(&text, "\n**Error:** %s\n", prose(e.Error))
		}
		markdownChanges(&text, e.Changes)
		markdownTable(&text, "Setting", e.Settings)
		for _, note := range e.Notes {
			fmt.Fprintf(&text, "\n> Note: %s\n", prose(note))
		}
		if e.Pending != nil {
			fmt.Fprintf(&text, "\n**Pending plan** %s %s:\n", code(e.Pending.ID), prose(changes.Purpose(e.Pending)))
			markdownChanges(&text, e.Pending.Changes)
		}
	}
	return text.String()
}

func markdownChanges(text *strings.Builder, list []v1alpha1.Change) {
	for _, change := range list {
		fmt.Fprintf(text, "\n%s\n", prose(changes.Headline(change)))
		markdownTable(text, "Property", change.Properties)
	}
}

func markdownTable(text *strings.Builder, subject string, properties []v1alpha1.PropertyChange) {
	if len(properties) > 0 {
		fmt.Fprintf(text, "\n| %s | Before | After | Effect |\n|---|---|---|---|\n", subject)
	}
	cell := func(value string) string { return strings.ReplaceAll(code(value), "|", `\|`) }
	for _, p := range properties {
		fmt.Fprintf(text, "| %s | %s | %s | %s |\n", cell(p.Name), cell(p.Before), cell(p.After), changes.Effect(p))
	}
}

// code shows text as it is, inside more backticks than it holds.
func code(text string) string {
	if text = ui.Clean(text); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

var markdownSpecials = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;", "|", `\|`,
	"#", `\#`, "~", `\~`, "$", `\$`,
)

func prose(text string) string { return markdownSpecials.Replace(ui.Clean(text)) }

// The values of --fail-on.
const (
	failOnChanges      = "changes"
	failOnReplacements = "replacements"
	failOnDeletions    = "deletions"
)

func (r report) verdict(failOn string) error {
	err := r.problems
	for _, e := range r.Objects {
		if e.Action == failed && !e.located {
			err = errors.Join(err, fmt.Errorf("%s: %s", e.id, e.Error))
		}
	}
	switch {
	case err != nil:
		return err
	case r.strict && len(r.InputWarnings) > 0:
		return ui.Strictly(len(r.InputWarnings))
	case failOn != "" && r.count(func(e *entry) bool { return e.Action == remove }) > 0:
		return ui.Exit{Code: ui.ExitDeletions}
	case failOn != "" && failOn != failOnDeletions && r.count((*entry).replaces) > 0:
		return ui.Exit{Code: ui.ExitReplacements}
	case failOn == failOnChanges && r.count(func(e *entry) bool { return e.Action != unchanged || e.Pending != nil }) > 0:
		return ui.Exit{Code: ui.ExitChanges}
	default:
		return nil
	}
}

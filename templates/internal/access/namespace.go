package access

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/reference"
)

// chosenMark stands on both sides of a parameter's name, where an instance's text would go.
const (
	chosenMark = "@@"
	chosenName = chosenMark + `(\w+)` + chosenMark
)

var (
	chosenText = regexp.MustCompile(chosenName)
	// chosenInTrust finds it in the namespace of a token's subject, in the start of that subject, and in Pod Identity's tag.
	chosenInTrust = regexp.MustCompile(`(?i)(?:system:serviceaccount:|(?::sub|/kubernetes-namespace)"\s*:\s*(?:\[(?:[\[\],\s]|"[^"]*")*?)?")` +
		`[^":]*?` + chosenName)
)

// WarnOfChosenNamespaces tells a Blueprint's author where an instance can give a role to another namespace's pods.
func WarnOfChosenNamespaces(t *draft.Template) {
	for _, logicalID := range expr.SortedKeys(t.Resources) {
		r := t.Resources[logicalID]
		property, pattern, held := propertyTrust, chosenInTrust, "No guard of an Account stops that"
		if services.GuardOf(r.Type).BindsPods {
			property, pattern, held = "Namespace", chosenText, "Only an Account without allow.unboundedIAM stops that"
		} else if r.Type != services.TypeRole {
			continue
		}
		marked := markChosen(t, r.Properties[property])
		text, isText := marked.(string)
		if !isText {
			text = expr.JSONText(marked)
		}
		if found := pattern.FindStringSubmatch(text); found != nil {
			t.Warn(t.FieldOf(logicalID, property), "an instance chooses this namespace through the parameter %[1]s, and so can give the role "+
				"to another team's pods. %[2]s. Fix the parameter in spec.values: {%[1]s: $(cairn:namespace)}", found[1], held)
		}
	}
}

// isChosen is true for a parameter that an instance sets, or that holds the instance's name.
func isChosen(t *draft.Template, name string) bool {
	if !slices.Contains(t.Fixed, name) {
		return expr.Dig(t.Document, "Parameters", name) != nil
	}
	p := t.Params.Get(name)
	return p != nil && slices.ContainsFunc(p.Parts, reference.Part.IsObjectName)
}

// markChosen copies a value with text for each function, and a list of both branches for Fn::If.
func markChosen(t *draft.Template, value any) any {
	if _, then, otherwise, isIf := readIf(value); isIf {
		return []any{markChosen(t, then), markChosen(t, otherwise)}
	}
	if _, _, isCall := expr.Call(value); isCall {
		return markedText(t, value)
	}
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = markChosen(t, field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = markChosen(t, item)
		}
		return items
	default:
		return value
	}
}

// markedText follows Fn::Join and Fn::Sub. Any other function is chosen as a whole if it reads a chosen parameter.
func markedText(t *draft.Template, value any) string {
	function, argument, _ := expr.Call(value)
	arguments, _ := argument.([]any)
	var first, second any = argument, nil
	if len(arguments) == 2 {
		first, second = arguments[0], arguments[1]
	}
	text, isText := first.(string)
	var pieces []string
	switch items, isList := second.([]any); {
	case function == "Fn::Join" && isText && isList:
		for _, item := range items {
			pieces = append(pieces, markedText(t, item))
		}
		return strings.Join(pieces, text)
	case function == "Fn::Sub" && isText:
		// Each variable is read once, however often the text repeats it.
		filled := map[string]string{"": ""}
		for plain, variable := range expr.SubParts(text) {
			if _, seen := filled[variable]; !seen {
				name := expr.VariableName(variable)
				own, isOwn := expr.AsMap(second)[name]
				if !isOwn {
					own = expr.Ref(name)
				}
				filled[variable] = markedText(t, own)
				pieces = append(pieces, plain, filled[variable])
			} else {
				pieces = append(pieces, plain, chosenText.FindString(filled[variable]))
			}
		}
		return strings.Join(pieces, "")
	}
	for _, name := range expr.NamesUsed(value) {
		if isChosen(t, name) {
			return chosenMark + name + chosenMark
		}
	}
	text, _ = value.(string)
	return text
}

package crd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
)

// maxKnownValues keeps lists such as EC2's instance types from filling a CRD.
const maxKnownValues = 30

// describe writes what `kubectl explain` shows for a field. If t is nil, it leaves out what depends on the field's place.
func describe(t *catalog.Type, field *catalog.Field, path []string, cut bool) string {
	leaf := innermost(field.Shape)
	isNumber := leaf.Kind == catalog.Integer || leaf.Kind == catalog.Number
	sentences := []string{typeSentence(field.Shape, isNumber), field.Name + " in CloudFormation."}
	add := func(applies bool, sentence string) {
		if applies {
			sentences = append(sentences, sentence)
		}
	}
	add(leaf.Kind == catalog.JSON, "Its keys reach AWS as typed.")
	add(len(leaf.Enum) > 0, "Known values: "+listValues(leaf.Enum)+".")
	replacement := replacementNote(t, path)
	add(replacement != "", replacement)
	add(field.WriteOnly, "AWS never returns it.")
	add(cut, "Cairn checks its fields when rendering.")
	if t != nil && len(path) == 1 {
		anchor := strings.ReplaceAll(strings.TrimPrefix(t.Type, "AWS::")+"::"+field.Name, "::", "-")
		sentences = append(sentences, "See "+t.DocsURL()+"#cfn-"+strings.ToLower(anchor))
	}
	return strings.Join(sentences, " ")
}

// typeSentence begins a description, since `kubectl explain` shows <Object> for every field that takes more than one type.
func typeSentence(s *catalog.Shape, takesReference bool) string {
	text := noun(s, false)
	if takesReference && s.Elem != nil {
		text += ", or of references"
	} else if takesReference {
		text += ", or a reference"
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

var nouns = map[catalog.ShapeKind]struct{ one, many string }{
	catalog.String:  {"a string", "strings"},
	catalog.Integer: {"an integer", "integers"},
	catalog.Number:  {"a number", "numbers"},
	catalog.Boolean: {"a boolean", "booleans"},
	catalog.JSON:    {"free-form JSON", "free-form JSON values"},
	catalog.List:    {"a list", "lists"},
	catalog.Map:     {"a map", "maps"},
	catalog.Object:  {"an object", "objects"},
}

func noun(s *catalog.Shape, many bool) string {
	if s.Kind == catalog.Union {
		var options []string
		for _, option := range s.Options {
			options = append(options, noun(option, many))
		}
		return strings.Join(slices.Compact(options), " or ")
	}
	word := nouns[s.Kind].one
	if many {
		word = nouns[s.Kind].many
	}
	if s.Elem != nil {
		return word + " of " + noun(s.Elem, true)
	}
	return word + bounds(s)
}

func bounds(s *catalog.Shape) string {
	format := func(bound *float64) string { return strconv.FormatFloat(*bound, 'f', -1, 64) }
	switch {
	case s.Min != nil && s.Max != nil:
		return " from " + format(s.Min) + " to " + format(s.Max)
	case s.Min != nil:
		return " of at least " + format(s.Min)
	case s.Max != nil:
		return " of at most " + format(s.Max)
	}
	return ""
}

func listValues(values []string) string {
	shown := slices.Clone(values[:min(len(values), maxKnownValues)])
	if i := slices.Index(shown, ""); i >= 0 {
		shown[i] = `""`
	}
	text := strings.Join(shown, ", ")
	if more := len(values) - len(shown); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func replacementNote(t *catalog.Type, path []string) string {
	const may = "Changing this may replace the resource."
	if t == nil {
		return ""
	}
	note := ""
	if len(path) == 1 && slices.Contains(ruled[t.Kind], path[0]) {
		note = may
	}
	for _, r := range t.ReplacingPaths() {
		shared := min(len(r.Path), len(path))
		switch {
		case !slices.Equal(r.Path[:shared], path[:shared]):
		case len(r.Path) <= len(path) && r.Certain:
			return "Changing this replaces the resource."
		case slices.Contains(inPlace[t.Kind], path[0]):
		default:
			note = may
		}
	}
	return note
}

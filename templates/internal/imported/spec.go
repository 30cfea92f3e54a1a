// Package imported holds a template to a resource that exists: it says what an import would reset, writes the template that
// imports the resource as it is, and keeps later templates from replacing it for a value that it has already.
package imported

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// Spec is a catalog kind's resource as its template would send it.
type Spec struct {
	t     *catalog.Type
	state *evaluate.State
	// properties has the secrets in clear, and a diff.Call for what is not known. secret marks the top-level ones that hold any.
	properties map[string]any
	secret     map[string]bool
}

// SpecOf takes a template with its evaluated state, and the values of that. hasTokens is true if some of them are unknown.
func SpecOf(t *draft.Template, state *evaluate.State, parameters map[string]string, place scope.Place, hasTokens bool) Spec {
	document := t.Decoded()
	inClear := evaluate.InClear(document, parameters, place).Value(expr.Dig(document, "Resources", stored.MainResource, "Properties"))
	s := Spec{t: t.Type, state: state, properties: map[string]any{}, secret: map[string]bool{}}
	for name, value := range expr.AsMap(inClear) {
		marked := s.marked(name)
		s.secret[name] = expr.ContainsText(marked, func(text string) bool { return evaluate.IsSecret(text) || expr.HasResolve(text) })
		if s.properties[name] = withCalls(value); hasTokens && expr.ContainsText(marked, evaluate.IsUnknown) {
			s.properties[name] = diff.Call{}
		}
	}
	return s
}

// withCalls marks the functions that are left in a value, which it changes.
func withCalls(value any) any {
	if _, _, isCall := expr.Call(value); isCall {
		return diff.Call(expr.AsMap(value))
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withCalls(item)
		}
	case map[string]any:
		for key, field := range value {
			value[key] = withCalls(field)
		}
	}
	return value
}

// fixedPaths lists where an edit may replace a resource of the type. A path goes only through objects, and none is below another.
func fixedPaths(t *catalog.Type) [][]string {
	own := services.Of(t.Type).Replacement
	var paths [][]string
	for _, replacing := range t.ReplacingPaths() {
		if depth := len(fieldsAlong(t, replacing.Path)); depth > 0 {
			paths = append(paths, replacing.Path[:depth])
		}
	}
	for property := range own.Rules {
		if !slices.ContainsFunc(paths, func(path []string) bool { return path[0] == property }) {
			paths = append(paths, []string{property})
		}
	}
	paths = slices.DeleteFunc(paths, func(path []string) bool { return slices.Contains(own.InPlace, path[0]) || takesStackTags(t, path[0]) })
	slices.SortFunc(paths, slices.Compare)
	var outermost [][]string
	for _, path := range paths {
		if len(outermost) == 0 || !overlap(outermost[len(outermost)-1], path) {
			outermost = append(outermost, path)
		}
	}
	return outermost
}

// takesStackTags is true for the property to which Cairn copies the stack's tags.
func takesStackTags(t *catalog.Type, property string) bool {
	return t.Tags != nil && !t.Tags.Replaces && t.Tags.Property == property
}

// keyOf is a path as a record holds it.
func keyOf(path []string) string { return strings.Join(path, ".") }

// overlap is true if one path is the other, or below it.
func overlap(a, b []string) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}

// valueAt is expr.Dig, but takes an unknown value on the way for the one at the end.
func valueAt(value any, path []string) any {
	for _, key := range path {
		if _, unknown := value.(diff.Call); unknown {
			break
		}
		value = expr.AsMap(value)[key]
	}
	return value
}

// Edit is a value that a template has in place of the spec's. With none, the template leaves the path out.
type Edit struct {
	Path  []string
	Value any
}

// Edited returns properties with edits made, and leaves the given ones as they are. It makes none inside a function.
func Edited(properties map[string]any, edits ...Edit) map[string]any {
	properties = expr.OrEmpty(maps.Clone(properties))
	for _, edit := range edits {
		name, value := edit.Path[0], edit.Value
		if len(edit.Path) > 1 {
			inner, isObject := properties[name].(map[string]any)
			if _, _, isCall := expr.Call(inner); isCall || !isObject && properties[name] != nil {
				continue
			}
			if inner = Edited(inner, Edit{edit.Path[1:], value}); len(inner) > 0 {
				value = inner
			}
		}
		if properties[name] = value; value == nil {
			delete(properties, name)
		}
	}
	return properties
}

package convert

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/reference"
)

// expression is text in Cairn's reference syntax, with its literal parts already escaped.
type expression string

var (
	integer        = regexp.MustCompile(`^(?:\+|(-))?0*([0-9]+)(?:\.0*)?$`)
	number         = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
	wholeReference = regexp.MustCompile(`^\$\([^()]+\)$`)
)

// shaper converts a tree to a shape of the catalog, and takes the leaves that fit. It ignores case in names, since
// most of ACK's names differ from AWS's only in case.
type shaper struct {
	// misfits holds the paths of what did not fit.
	misfits []string
}

// fit returns v as Cairn spells it, or nil.
func (s *shaper) fit(v any, shape *catalog.Shape, path string) any {
	if l, ok := v.(*leaf); ok {
		out := s.fit(l.value, shape, path)
		if out != nil {
			l.taken = true
		} else {
			l.reason = "this value does not have the type that AWS expects"
		}
		return out
	}
	var out any
	switch list, isList := v.([]any); {
	case shape.Kind == catalog.Union:
		return s.fit(v, optionFor(v, shape), path)
	case shape.Kind == catalog.JSON:
		out = freeForm(v)
	case shape.Kind == catalog.List && isList:
		out = s.list(list, shape.Elem, path)
	case (shape.Kind == catalog.Object || shape.Kind == catalog.Map) && asMap(v) != nil:
		return s.object(asMap(v), shape, path)
	default:
		out = fitScalar(v, shape.Kind)
	}
	if out == nil {
		s.misfits = append(s.misfits, path)
		leave(v, "this value does not have the type that AWS expects")
	}
	return out
}

func (s *shaper) list(list []any, elem *catalog.Shape, path string) []any {
	out := []any{}
	for i, item := range list {
		if fitted := s.fit(item, elem, fmt.Sprintf("%s[%d]", path, i)); fitted != nil {
			out = append(out, fitted)
		}
	}
	return out
}

func (s *shaper) object(m map[string]any, shape *catalog.Shape, path string) any {
	out := map[string]any{}
	for _, name := range sortedKeys(m) {
		key, elem := name, shape.Elem
		if field := fieldLike(shape, name); field != nil {
			key, elem = field.Key, field.Shape
		}
		if elem == nil || out[key] != nil {
			s.misfits = append(s.misfits, joinPath(path, name))
			eachLeaf(m[name], func(l *leaf) {
				if l.reason == "" {
					l.reason = "CloudFormation has no such property for this resource"
				}
			})
		} else if fitted := s.fit(m[name], elem, joinPath(path, name)); fitted != nil {
			out[key] = fitted
		}
	}
	if len(out) == 0 && len(m) > 0 {
		return nil
	}
	return out
}

func fieldLike(shape *catalog.Shape, name string) *catalog.Field {
	if field := shape.FieldNamed(name); field != nil {
		return field
	}
	for _, field := range shape.Fields {
		if strings.EqualFold(field.Name, name) {
			return field
		}
	}
	return nil
}

// optionFor picks the first option of a union that fits v, or else the first.
func optionFor(v any, union *catalog.Shape) *catalog.Shape {
	bare := unwrap(v, func(text string) string { return text })
	fits := func(option *catalog.Shape) bool {
		var trial shaper
		trial.fit(bare, option, "")
		return len(trial.misfits) == 0
	}
	return union.Options[max(0, slices.IndexFunc(union.Options, fits))]
}

// fitScalar converts between scalars as CloudFormation does. It returns nil if it cannot.
func fitScalar(v any, kind catalog.ShapeKind) any {
	switch v := v.(type) {
	case expression:
		if kind == catalog.String || (kind == catalog.Integer || kind == catalog.Number) && wholeReference.MatchString(string(v)) {
			return v
		}
	case string, bool, int, json.Number:
		switch text := fmt.Sprint(v); {
		case kind == catalog.String:
			return reference.Escape(text)
		case kind == catalog.Number && number.MatchString(text):
			return json.Number(text)
		case (kind == catalog.Integer || kind == catalog.Number) && integer.MatchString(text): // also 30.0, +30 and 030
			return json.Number(integer.ReplaceAllString(text, "$1$2"))
		case kind == catalog.Boolean && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
			return strings.EqualFold(text, "true")
		}
	}
	return nil
}

// freeForm takes all of v, and keeps its keys as typed.
func freeForm(v any) any {
	takeAll(v)
	return unwrap(v, reference.Escape)
}

// unwrap copies v without its leaves, and passes each literal string through literal.
func unwrap(v any, literal func(string) string) any {
	switch v := v.(type) {
	case *leaf:
		return unwrap(v.value, literal)
	case string:
		return literal(v)
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = unwrap(item, literal)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = unwrap(item, literal)
		}
		return out
	}
	return v
}

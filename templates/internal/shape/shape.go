// Package shape checks a user's properties against the catalog, and spells them as AWS does.
package shape

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

const (
	maxNesting = 100
	maxDigits  = 64
)

var freeForm = &catalog.Shape{Kind: catalog.JSON}

// Properties checks a catalog kind's properties and overrides, and returns them merged, under AWS's names.
func Properties(s *scope.Scope, table *params.Table, problems *problem.List) map[string]any {
	c := &checker{params: table, problems: problems}
	spec, top := s.Object.Spec, s.Type.Properties
	properties := expr.OrEmpty(expr.AsMap(c.shaped(top, scope.Decode(spec.Properties, scope.FieldProperties, problems),
		scope.FieldProperties)))
	c.applyOverrides(top, properties, scope.Decode(spec.Overrides, scope.FieldOverrides, problems))
	c.requireFields(top, properties, scope.FieldProperties)
	return properties
}

type checker struct {
	params   *params.Table
	problems *problem.List
	// depth is how far inside the spec shaped has gone.
	depth int
	// keepNull is set inside a free-form property, and says how a null can reach AWS.
	keepNull string
}

// shaped checks a user's value against its shape, at any depth, and returns it under AWS's names.
func (c *checker) shaped(shape *catalog.Shape, value any, field string) any {
	if c.problems.Full() {
		return nil
	}
	if value == nil && c.keepNull != "" {
		c.problems.Refuse(field, "is null, which CloudFormation refuses and kubectl apply may drop; %s", c.keepNull)
		c.keepNull = "" // Once for each property is enough.
		return nil
	}
	if shape.Kind == catalog.Boolean && beginsAsReference(value) {
		c.problems.Refuse(field, "takes no reference; write true or false")
		return nil
	}
	if !fits(shape, value) {
		c.problems.Refuse(field, "must be %s, not %s", describeShape(shape), Describe(value))
		return nil
	}
	if shape.Kind == catalog.Union {
		return c.union(shape, value, field)
	}
	if c.depth > maxNesting {
		c.problems.Refuse(problem.Shorten(field, problem.MaxShownKey), "is nested more than %d levels deep", maxNesting)
		return nil
	}
	c.depth++
	defer func() { c.depth-- }()
	switch value := value.(type) {
	case string:
		if isNumber(shape) {
			return c.numberReference(shape, value, field)
		}
		return c.params.Text(value, field)
	case json.Number:
		return c.number(shape, value, field)
	case []any:
		return c.list(elementShape(shape), value, field)
	case map[string]any:
		if shape.Kind == catalog.Object {
			return c.fields(shape, value, field)
		}
		return c.entries(elementShape(shape), value, field)
	default:
		return value
	}
}

func elementShape(shape *catalog.Shape) *catalog.Shape {
	if shape.Elem == nil {
		return freeForm
	}
	return shape.Elem
}

func fits(shape *catalog.Shape, value any) bool {
	kind := shape.Kind
	if kind == catalog.Union {
		return slices.ContainsFunc(shape.Options, func(option *catalog.Shape) bool { return fits(option, value) })
	}
	switch value := value.(type) {
	case string:
		if isNumber(shape) {
			return beginsAsReference(value)
		}
		return kind == catalog.String || kind == catalog.JSON
	case json.Number:
		return isNumber(shape) || kind == catalog.JSON
	case bool:
		return kind == catalog.Boolean || kind == catalog.JSON
	case []any:
		return kind == catalog.List || kind == catalog.JSON
	case map[string]any:
		return kind == catalog.Object || kind == catalog.Map || kind == catalog.JSON
	default:
		return false
	}
}

func beginsAsReference(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "$(")
}

// union takes the first option that accepts the value. If none does, it reports the nearest miss.
func (c *checker) union(shape *catalog.Shape, value any, field string) any {
	if text, isText := value.(string); isText && fits(shape, "") {
		// Text wins, or an integer option would insist that a reference in it is a number.
		return c.params.Text(text, field)
	}
	earlier := *c.problems
	dynamicCount := c.params.DynamicCount
	var nearest problem.List
	for _, option := range shape.Options {
		if !fits(option, value) {
			continue
		}
		*c.problems = nil
		c.params.DynamicCount = dynamicCount
		result := c.shaped(option, value, field)
		if !c.problems.Any() {
			*c.problems = earlier
			return result
		}
		if nearest == nil || len(*c.problems) < len(nearest) {
			nearest = *c.problems
		}
	}
	*c.problems = earlier
	for _, p := range nearest {
		c.problems.Add(p)
	}
	return nil
}

func (c *checker) fields(shape *catalog.Shape, object map[string]any, field string) map[string]any {
	result := make(map[string]any, len(object))
	for _, key := range expr.SortedKeys(object) {
		known := shape.Field(key)
		switch {
		case c.problems.Full():
		case known == nil:
			c.problems.Refuse(problem.ChildField(field, key), "unknown field%s", problem.Suggestion(key, fieldKeys(shape)))
		case object[key] != nil:
			c.keepNull = keepingNull(shape, known)
			result[known.Name] = c.shaped(known.Shape, object[key], field+"."+key)
			c.keepNull = ""
		}
	}
	if function, _, isCall := expr.Call(result); isCall {
		c.problems.Refuse(field, "CloudFormation would take an object with only %s for a function; set another of its fields too", function)
	}
	// At the top, overrides may still supply a property.
	if field != scope.FieldProperties {
		c.requireFields(shape, result, field)
	}
	return result
}

func (c *checker) requireFields(shape *catalog.Shape, object map[string]any, field string) {
	for _, known := range shape.Fields {
		if _, set := object[known.Name]; known.Required && !set {
			c.problems.Refuse(field+"."+known.Key, "is required")
		}
	}
}

func fieldKeys(shape *catalog.Shape) []string {
	keys := make([]string, len(shape.Fields))
	for i, field := range shape.Fields {
		keys[i] = field.Key
	}
	return keys
}

// entries handles a map or free-form JSON, whose keys stay as typed.
func (c *checker) entries(element *catalog.Shape, object map[string]any, field string) map[string]any {
	result := make(map[string]any, len(object))
	for _, key := range expr.SortedKeys(object) {
		if keyField := problem.ChildField(field, key); c.acceptKey(key, keyField) {
			result[key] = c.shaped(element, object[key], keyField)
		}
	}
	return result
}

func (c *checker) acceptKey(key, field string) bool {
	switch {
	case expr.IsFunctionKey(key):
		c.problems.Refuse(field, "CloudFormation would run the key %s as a function; write a reference such as $(Kind/name/output)",
			problem.Shorten(key, problem.MaxShownKey))
	case expr.HasResolve(key):
		c.problems.Refuse(field, expr.ResolveAdvice)
	default:
		return true
	}
	return false
}

func describeShape(shape *catalog.Shape) string {
	switch shape.Kind {
	case catalog.String:
		return "a string (put it in quotes)"
	case catalog.Integer:
		return "a whole number"
	case catalog.Number:
		return "a number"
	case catalog.Boolean:
		return "true or false"
	case catalog.List:
		return "a list"
	case catalog.Object, catalog.Map:
		return "an object"
	case catalog.Union:
		options := make([]string, len(shape.Options))
		for i, option := range shape.Options {
			options[i] = describeShape(option)
		}
		return strings.Join(slices.Compact(options), " or ")
	default:
		return "a JSON value"
	}
}

// Describe names the type of a value, for a message.
func Describe(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case json.Number:
		return "a number"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	default:
		return "null, which CloudFormation refuses"
	}
}

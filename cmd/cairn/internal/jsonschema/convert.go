package jsonschema

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/schema"
)

// convert spells out what the API server does unasked: it refuses unknown fields, fills in defaults, and drops an optional
// field that is null, as a chart's empty value is.
func convert(s *props, optional bool) *Schema {
	if literal := crd.Literal(s); literal != nil {
		return orReference(literal, optional)
	}
	out := &Schema{
		Ref: s.Ref, Description: s.Description, Type: types(optional, s.Type), Default: s.Default, Enum: s.Enum, Examples: s.Example,
		Pattern: s.Pattern, MinLength: s.MinLength, MaxLength: s.MaxLength, Minimum: s.Minimum, Maximum: s.Maximum,
		MinItems: s.MinItems, MaxItems: s.MaxItems, UniqueItems: ptr.Deref(s.XListType, "") == "set",
		MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
		Properties: map[string]*Schema{}, Definitions: map[string]*Schema{},
	}
	if s.XIntOrString {
		out.Type = types(optional, "integer", "string")
	}
	if optional && len(s.Enum) > 0 {
		out.Enum = append(slices.Clip(s.Enum), *encode(nil))
	}
	if s.Items != nil {
		out.Items = convert(s.Items.Schema, false)
	}
	out.Required = slices.DeleteFunc(slices.Clone(s.Required), func(key string) bool { return s.Properties[key].Default != nil })
	for key, field := range s.Properties {
		out.Properties[key] = convert(&field, !slices.Contains(out.Required, key))
	}
	if s.AdditionalProperties != nil {
		out.AdditionalProperties = convert(s.AdditionalProperties.Schema, true)
	} else if s.Type == "object" && !ptr.Deref(s.XPreserveUnknownFields, false) {
		out.AdditionalProperties = false
	}
	for _, option := range s.AnyOf {
		out.AnyOf = append(out.AnyOf, convert(&option, optional))
	}
	for name, definition := range s.Definitions {
		out.Definitions[name] = convert(&definition, true)
	}
	return out
}

// orReference names both types where it can, since tools explain a failed anyOf badly.
func orReference(literal *props, optional bool) *Schema {
	out := convert(literal, false)
	out.Type = types(optional, literal.Type, "string")
	if literal.Type != "string" {
		out.Pattern, out.PatternErrorMessage = crd.WholeReference, schema.TextAdvice(literal)
	}
	if len(out.Enum) > 0 {
		out.Enum, out.AnyOf = nil, []*Schema{{Enum: out.Enum}, {Type: types(optional, "string"), Pattern: crd.WholeReference}}
	}
	return out
}

// types lists the JSON types that a field takes. For a field with no type it returns nil, which takes anything.
func types(optional bool, names ...string) []string {
	switch names = slices.Compact(names); {
	case names[0] == "":
		return nil
	case optional:
		return append(names, "null")
	default:
		return names
	}
}

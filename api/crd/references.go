package crd

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/cairn-operator/cairn/api/catalog"
)

// WholeReference is the pattern of the text that can stand for a number, a boolean or a choice. Rendering checks the rest
// of its syntax.
const WholeReference = `^\$\([^()]+[/:][^()]+\)$`

// orReference widens the schema of a number, a boolean or a choice, so that it also takes a whole reference.
//
// A field has one type or none, and server-side apply holds it to that one, even beside x-kubernetes-int-or-string. CEL
// cannot read a field that has none, and alternatives may not name types. But a keyword passes every value of a type that
// it is not about, so under "not" it refuses all of those.
func orReference(literal schema) schema {
	s := literal
	s.Enum = nil
	if literal.Type == "string" {
		s.AnyOf = []schema{{Enum: literal.Enum}, {Pattern: WholeReference}}
		return s
	}
	s.Type, s.Pattern = "", WholeReference
	switch literal.Type {
	case "integer":
		s.XIntOrString = true
	case "number":
		s.XPreserveUnknownFields = ptr.To(true)
		// No number is within these bounds, and no reference is this short.
		s.Not = &schema{Minimum: ptr.To(1.0), Maximum: ptr.To(0.0), MaxLength: ptr.To[int64](0)}
	case "boolean":
		s.XPreserveUnknownFields = ptr.To(true)
		literal.Enum = []apiextensionsv1.JSON{{Raw: []byte("true")}, {Raw: []byte("false")}}
	}
	if len(literal.Enum) > 0 {
		anyText := schema{Not: &schema{MaxLength: ptr.To[int64](0)}}
		s.AnyOf = []schema{{Enum: literal.Enum}, anyText}
	}
	return s
}

// Literal takes the schema of a number, a boolean or a choice that may also be a WholeReference, and returns what it asks
// of a value that is written out. It returns nil for any other schema.
func Literal(s *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	isChoice := len(s.AnyOf) == 2 && s.AnyOf[1].Pattern == WholeReference
	if s.Pattern != WholeReference && !isChoice {
		return nil
	}
	literal := &schema{Type: s.Type, Description: s.Description, Default: s.Default, Minimum: s.Minimum, Maximum: s.Maximum}
	switch {
	case isChoice:
	case s.XIntOrString:
		literal.Type = "integer"
	case s.Not != nil:
		literal.Type = "number"
	default:
		literal.Type = "boolean"
		return literal
	}
	if len(s.AnyOf) > 0 {
		literal.Enum = s.AnyOf[0].Enum
	}
	return literal
}

var scalarKinds = map[string]catalog.ShapeKind{"integer": catalog.Integer, "number": catalog.Number, "boolean": catalog.Boolean}

// parameterOrReference widens a Blueprint's parameter, or the items of its list. `kubectl explain` then shows neither its
// type nor its choices, so its description begins with them.
func parameterOrReference(parameter schema) schema {
	leaf := &parameter
	if parameter.Items != nil && parameter.Items.Schema != nil {
		leaf = parameter.Items.Schema
	}
	kind, isScalar := scalarKinds[leaf.Type]
	if !isScalar && (leaf.Type != "string" || len(leaf.Enum) == 0) {
		return parameter
	}
	shape := &catalog.Shape{Kind: kind, Min: leaf.Minimum, Max: leaf.Maximum}
	if leaf != &parameter {
		shape = &catalog.Shape{Kind: catalog.List, Elem: shape}
	}
	sentences := []string{typeSentence(shape, true)}
	if len(leaf.Enum) > 0 {
		sentences = append(sentences, "Allowed values: "+listValues(texts(leaf.Enum))+".")
	}
	parameter.Description = strings.TrimSpace(strings.Join(append(sentences, parameter.Description), " "))
	*leaf = orReference(*leaf)
	return parameter
}

func texts(values []apiextensionsv1.JSON) []string {
	all := make([]string, len(values))
	for i, value := range values {
		if json.Unmarshal(value.Raw, &all[i]) != nil {
			all[i] = string(value.Raw)
		}
	}
	return all
}

// isWrittenOut is true for a boolean that takes no reference, since the stack's outputs depend on it.
func isWrittenOut(t *catalog.Type, path []string) bool {
	return t != nil && len(path) == 1 && slices.Contains(writtenOut[t.Kind], path[0])
}

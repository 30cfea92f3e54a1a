package crd

import (
	"encoding/json"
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
// The plain ways are closed. Server-side apply holds a field to its type, so a number or a boolean must have none. CEL cannot
// read such a field, and a CRD's anyOf may not name types. What is left is that a keyword passes every value of a type that it
// is not about: "maxLength: 0" fails only text, so under "not" it passes only text.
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
		// Every number and every reference fails these bounds, so "not" passes those and no other type.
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

// Literal returns what a field that also takes a WholeReference asks of a value that is written out. It undoes
// orReference, and returns nil for a schema that did not come from there.
func Literal(s *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	isChoice := len(s.AnyOf) == 2 && s.AnyOf[1].Pattern == WholeReference
	if s.Pattern != WholeReference && !isChoice {
		return nil
	}
	literal := &schema{Type: s.Type, Description: s.Description, Default: s.Default, Minimum: s.Minimum, Maximum: s.Maximum}
	switch {
	case isChoice: // It has kept its type.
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

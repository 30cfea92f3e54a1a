// Package jsonschema turns CRDs into JSON Schemas, for kubeconform and the YAML language server.
package jsonschema

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/schema"
)

// IndexFile is the name of the schema that serves every kind.
const IndexFile = "all.json"

// draft is the newest that both tools have long understood.
const draft = "http://json-schema.org/draft-07/schema#"

type props = apiextensionsv1.JSONSchemaProps

// Schema is a JSON Schema, or a part of one.
type Schema struct {
	Draft       string   `json:"$schema,omitempty"`
	Ref         *string  `json:"$ref,omitempty"`
	Description string   `json:"description,omitempty"`
	Type        []string `json:"type,omitempty"`

	Default *apiextensionsv1.JSON  `json:"default,omitempty"`
	Enum    []apiextensionsv1.JSON `json:"enum,omitempty"`
	// Examples are offered for completion, and not enforced.
	Examples *apiextensionsv1.JSON `json:"examples,omitempty"`

	Pattern string `json:"pattern,omitempty"`
	// PatternErrorMessage is what an editor says in place of quoting the pattern.
	PatternErrorMessage string   `json:"patternErrorMessage,omitempty"`
	MinLength           *int64   `json:"minLength,omitempty"`
	MaxLength           *int64   `json:"maxLength,omitempty"`
	Minimum             *float64 `json:"minimum,omitempty"`
	Maximum             *float64 `json:"maximum,omitempty"`

	Items       *Schema `json:"items,omitempty"`
	MinItems    *int64  `json:"minItems,omitempty"`
	MaxItems    *int64  `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`

	Required   []string           `json:"required,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	// AdditionalProperties is false, or a *Schema.
	AdditionalProperties any    `json:"additionalProperties,omitempty"`
	MinProperties        *int64 `json:"minProperties,omitempty"`
	MaxProperties        *int64 `json:"maxProperties,omitempty"`

	AnyOf       []*Schema          `json:"anyOf,omitempty"`
	AllOf       []*Schema          `json:"allOf,omitempty"`
	If          *Schema            `json:"if,omitempty"`
	Then        *Schema            `json:"then,omitempty"`
	Definitions map[string]*Schema `json:"definitions,omitempty"`
}

// Kind is one of Cairn's kinds, in its API group.
type Kind struct{ Group, Name string }

// KindOf returns the kind that a CRD defines.
func KindOf(definition *apiextensionsv1.CustomResourceDefinition) Kind {
	return Kind{definition.Spec.Group, definition.Spec.Names.Kind}
}

// File is where the kind's schema lies, with slashes. Both tools look for custom resources in this layout.
func (k Kind) File() string {
	return path.Join(k.Group, strings.ToLower(k.Name)+"_"+v1alpha1.Version+".json")
}

func (k Kind) apiVersion() string { return k.Group + "/" + v1alpha1.Version }

// Of returns the schema of a whole manifest.
func Of(definition *apiextensionsv1.CustomResourceDefinition) *Schema {
	kind := KindOf(definition)
	root := definition.Spec.Versions[0].Schema.OpenAPIV3Schema.DeepCopy()
	root.Required = append(root.Required, "apiVersion", "kind", "metadata")
	root.Properties["apiVersion"] = props{Type: "string", Enum: enum(kind.apiVersion())}
	root.Properties["kind"] = props{Type: "string", Enum: enum(kind.Name)}
	root.Properties["metadata"] = schema.Metadata()
	root.Properties["status"] = props{Description: "Cairn writes this, and an apply ignores it."}
	if awsType, found := catalog.ByKind(kind.Name); found && awsType.Group == kind.Group {
		full := crd.PropertiesInFull(awsType)
		root.Definitions, full.Definitions = full.Definitions, nil
		root.Properties["spec"].Properties["properties"] = full
	}
	out := convert(root, false)
	out.Draft = draft
	return out
}

// Index returns a schema that hands each document to its kind's. It passes any that is not in one of Cairn's groups.
func Index(kinds []Kind) *Schema {
	var names, apiVersions []string
	var choices []*Schema
	for _, kind := range kinds {
		names, apiVersions = append(names, kind.Name), append(apiVersions, kind.apiVersion())
		choices = append(choices, &Schema{If: having("kind", &Schema{Enum: enum(kind.Name)}), Then: &Schema{Ref: new(kind.File())}})
	}
	slices.Sort(apiVersions)
	ours := having("kind", &Schema{Enum: enum(names...)})
	ours.AllOf = choices
	return &Schema{
		Draft:      draft,
		Properties: map[string]*Schema{"apiVersion": {Examples: encode(slices.Compact(apiVersions))}},
		If:         having("apiVersion", &Schema{Type: []string{"string"}, Pattern: `(^|\.)` + regexp.QuoteMeta(v1alpha1.Group) + `/`}),
		Then:       ours,
	}
}

// having matches an object that has the field, with such a value.
func having(field string, value *Schema) *Schema {
	return &Schema{Type: []string{"object"}, Required: []string{field}, Properties: map[string]*Schema{field: value}}
}

func enum(values ...string) (all []apiextensionsv1.JSON) {
	for _, value := range values {
		all = append(all, *encode(value))
	}
	return all
}

func encode(value any) *apiextensionsv1.JSON {
	raw, _ := json.Marshal(value) // Text and lists of it always encode.
	return &apiextensionsv1.JSON{Raw: raw}
}

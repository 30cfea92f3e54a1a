package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
)

type schema = apiextensionsv1.JSONSchemaProps

func addCRDs(found names) {
	for _, definition := range append(crd.Core(), crd.Leftover()) {
		addCRD(found, definition.Spec.Names.Kind, definition)
	}
	addCRD(found, "a Blueprint's kind", crd.ForBlueprint("Example", schema{}))
	for _, entry := range catalog.Kinds() {
		t, _ := catalog.ByKind(entry.Kind)
		definition := crd.ForType(t)
		// The snapshot of the catalog holds these in far less room.
		for _, version := range definition.Spec.Versions {
			spec := version.Schema.OpenAPIV3Schema.Properties["spec"]
			if _, has := spec.Properties["properties"]; has {
				spec.Properties["properties"] = schema{Type: "object"}
			}
		}
		addCRD(found, kindPrefix+entry.Kind, definition)
	}
}

func addCRD(found names, owner string, definition *apiextensionsv1.CustomResourceDefinition) {
	found.add(owner, "name", definition.Name)
	found.add(owner, "name", definition.Spec.Names.ShortNames...)
	found.add(owner, "category", definition.Spec.Names.Categories...)
	found.add(owner, "scope", string(definition.Spec.Scope))
	for _, version := range definition.Spec.Versions {
		if version.Served {
			found.add(owner, "version", version.Name)
			addFields(found, owner, "", version.Schema.OpenAPIV3Schema)
		}
	}
}

// addDefaultKinds is there because most installations serve only these.
func addDefaultKinds(found names) error {
	entries, err := catalog.Select("default")
	for _, entry := range entries {
		found.add("--kinds default", "kind", entry.Kind)
	}
	return err
}

// addChartValues reads the chart's schema, since Helm refuses any value that is not in it.
func addChartValues(found names, root string) error {
	path := filepath.Join(root, "config", "chart", "values.schema.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var values schema
	if err := json.Unmarshal([]byte(laterDraft.Replace(string(text))), &values); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	addFields(found, "the chart", "", &values)
	return nil
}

// laterDraft rewrites what the chart's draft of JSON Schema can say and Kubernetes' cannot: exclusive bounds that are numbers,
// and the list of types of a text value, which YAML may have read as a number or a boolean.
var laterDraft = strings.NewReplacer(
	`"exclusiveMinimum"`, `"minimum"`, `"exclusiveMaximum"`, `"maximum"`,
	`["string", "number", "boolean"]`, `"string"`, `["string", "integer"]`, `"string"`)

// addFields adds each field below a path as PATH:TYPE, and each value of an enum as PATH=VALUE.
func addFields(found names, owner, path string, s *schema) {
	if path != "" {
		found.add(owner, sortField, path+":"+typeName(s))
	}
	for _, value := range s.Enum {
		found.add(owner, "value", path+"="+strings.Trim(string(value.Raw), `"`))
	}
	for name, field := range s.Properties {
		fieldPath := strings.TrimPrefix(path+"."+name, ".")
		addFields(found, owner, fieldPath, &field)
		if slices.Contains(s.Required, name) && field.Default == nil {
			found.add(owner, sortRequired, fieldPath)
		}
	}
	if s.Items != nil && s.Items.Schema != nil {
		addFields(found, owner, path+"[]", s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		addFields(found, owner, path+"[]", s.AdditionalProperties.Schema)
	}
}

func typeName(s *schema) string {
	switch {
	case s.XIntOrString:
		return "int-or-string"
	case s.Type == "":
		return "any"
	}
	return s.Type
}

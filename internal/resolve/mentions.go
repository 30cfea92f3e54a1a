package resolve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

type mentions []templates.Need

// Mentions lists what a spec refers to, without rendering it, so that it works for a broken object too. A reference
// that comes from dependsOn, grants or allowFrom has no Key.
func Mentions(object *v1alpha1.Resource) []templates.Need {
	var found mentions
	spec := object.Spec
	if _, inConfigMap := templates.TemplateSource(object); !inConfigMap {
		// An inline template is CloudFormation's text, where $(...) means nothing.
		spec.Template = ""
	}
	var decoded any
	if data, err := json.Marshal(spec); err == nil && bytes.Contains(data, []byte("$(")) && json.Unmarshal(data, &decoded) == nil {
		found.scan(decoded, "spec")
	}
	for i, named := range spec.DependsOn {
		found.name(named.Namespace, named.Kind, named.Name, fmt.Sprintf("spec.dependsOn[%d]", i))
	}
	for i, grant := range spec.Grants {
		found.name(grant.Namespace, grant.Kind, grant.Name, fmt.Sprintf("spec.grants[%d]", i))
	}
	for i, source := range spec.AllowFrom {
		found.name(source.Namespace, source.Kind, source.Name, fmt.Sprintf("spec.allowFrom[%d]", i))
	}
	return found
}

func (m *mentions) scan(value any, field string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			m.scan(value[key], limits.ChildField(field, key))
		}
	case []any:
		for i, item := range value {
			if _, isNumber := item.(float64); isNumber {
				continue
			}
			m.scan(item, fmt.Sprintf("%s[%d]", field, i))
		}
	case string:
		parts, _ := reference.Parse(value) // Rendering reports a malformed reference.
		for _, part := range parts {
			if part.Ref != nil && len(*m) < limits.References {
				*m = append(*m, templates.Need{Reference: *part.Ref, Field: field})
			}
		}
	}
}

func (m *mentions) name(namespace, kind, name, field string) {
	if kind != "" && name != "" {
		ref := reference.Reference{Source: reference.Object, Namespace: namespace, Kind: kind, Name: name}
		*m = append(*m, templates.Need{Reference: ref, Field: field})
	}
}

package blueprint

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// properties holds the schemas of an instance's properties, by name.
type properties map[string]apiextensionsv1.JSONSchemaProps

// removedProperties lists those that the next schema lacks. The API server would drop their values without a word.
func removedProperties(before, next apiextensionsv1.JSONSchemaProps) properties {
	removed := properties{}
	for name, schema := range before.Properties {
		if _, kept := next.Properties[name]; !kept {
			removed[name] = schema
		}
	}
	return removed
}

// closing is the next schema with the removed properties still in it, so that their values can still be read. It lets no
// edit set one of them, except to its default.
func closing(next apiextensionsv1.JSONSchemaProps, removed properties) apiextensionsv1.JSONSchemaProps {
	if len(removed) == 0 {
		return next
	}
	all := properties{}
	maps.Copy(all, next.Properties)
	for name, schema := range removed {
		// This is apart from the schema's own keywords, with which it may take references.
		only := apiextensionsv1.JSONSchemaProps{Not: &apiextensionsv1.JSONSchemaProps{}}
		if schema.Default != nil {
			only = apiextensionsv1.JSONSchemaProps{Enum: []apiextensionsv1.JSON{*schema.Default}}
		}
		schema.AllOf = []apiextensionsv1.JSONSchemaProps{only}
		all[name] = schema
	}
	next.Properties = all
	return next
}

// usedBy names the first of these properties that an instance sets to other than its default, or returns nil.
func (p properties) usedBy(instance *v1alpha1.Resource) error {
	if len(p) == 0 || instance.Spec.Properties == nil || instance.DeletionTimestamp != nil {
		return nil
	}
	var values map[string]any
	_ = json.Unmarshal(instance.Spec.Properties.Raw, &values) // The CRD makes it an object.
	for _, name := range slices.Sorted(maps.Keys(p)) {
		var standard any
		if p[name].Default != nil {
			_ = json.Unmarshal(p[name].Default.Raw, &standard) // The API server has parsed it.
		}
		if value := values[name]; value != nil && !reflect.DeepEqual(value, standard) {
			return fmt.Errorf("spec.properties.%s is set, and the template has no such parameter", name)
		}
	}
	return nil
}

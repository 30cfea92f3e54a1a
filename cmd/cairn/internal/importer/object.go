package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/unrender"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/reference"
)

const propertyPath, propertyBoundary = "Path", "PermissionsBoundary"

// object is a live resource on its way to being a manifest.
type object struct {
	target
	// otherOldNames are those of the file's further entries for the same resource.
	otherOldNames []string
	model         live.Model
	// parts are those of the identifier, under AWS's names.
	parts map[string]string
	// outputs are those that the object will have.
	outputs map[string]string

	// properties go by AWS's names.
	properties map[string]any
	secrets    []secret
	// hidden are the properties that the resource may have and that AWS never shows. It must have those in missing.
	hidden, missing []string
	notes           []string
}

func (o *object) String() string { return o.awsType.Kind + "/" + o.name }

func (o *object) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.notes, note) {
		o.notes = append(o.notes, note)
	}
}

// newObject returns nil if AWS's answer has no identifier of the type.
func newObject(r reading) *object {
	o := &object{target: r.target, model: r.resource.Properties}
	if o.parts = live.Parts(o.awsType, r.resource.Identifier); o.parts == nil {
		return nil
	}
	// AWS may take a name for an ARN, and an adoption insists that the identifier and the properties agree.
	for name := range o.parts {
		if value, _ := o.model[name].(string); value != "" {
			o.parts[name] = value
		}
	}
	o.identifier = live.Identifier(o.awsType, o.parts)
	return o
}

// describe works out the properties that say what the resource is.
func (o *object) describe() {
	o.properties, _ = rewrite(live.Writable(o.awsType, o.model), func(text string) string { return text }).(map[string]any)
	// Left out, a path would be the Account's, and IAM cannot change one.
	if bounded := services.GuardOf(o.awsType.Type).Bounded; bounded != nil && bounded.Path && o.properties[propertyPath] == nil {
		o.properties[propertyPath] = "/"
	}
	o.hideSecrets()
	o.findHidden(o.awsType.Properties, o.properties, "")
}

// manifest writes the object, for an Account that may be "".
func (o *object) manifest(account string, observe bool) *unrender.Manifest {
	m := &unrender.Manifest{APIVersion: o.awsType.Group + "/" + v1alpha1.Version, Kind: o.awsType.Kind}
	m.Metadata.Name, m.Metadata.Namespace = o.name, o.namespace
	// In the Account's own region, the same name could be another resource's.
	m.Spec.Account, m.Spec.Region = account, o.region
	identifier := map[string]string{}
	for name, value := range o.parts {
		if observe {
			value = reference.Escape(value)
		}
		identifier[catalog.LowerCamel(name)] = value
	}
	if observe {
		m.Spec.Observe = &v1alpha1.Observe{Identifier: identifier}
		return m
	}
	spelt, _ := rewrite(o.properties, reference.Escape).(map[string]any)
	properties, overrides := unrender.Split(o.awsType, spelt)
	m.Spec.Properties, m.Spec.Overrides = unrender.JSON(properties), unrender.JSON(overrides)
	m.Spec.Adopt = &v1alpha1.Adopt{Identifier: identifier}
	m.Spec.DeletionPolicy = v1alpha1.DeletionRetain
	m.Spec.Suspend = len(o.missing) > 0
	return m
}

// overridden lists the properties that a manifest has under spec.overrides.
func overridden(m *unrender.Manifest) []string {
	var fields map[string]json.RawMessage
	if m.Spec.Overrides != nil {
		_ = json.Unmarshal(m.Spec.Overrides.Raw, &fields) // It was written from a map.
	}
	return slices.Sorted(maps.Keys(fields))
}

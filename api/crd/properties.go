package crd

import (
	"encoding/json"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/cairn-operator/cairn/api/catalog"
)

const (
	// maxPropertiesBytes leaves room for the shared spec and status in 256 KiB,
	// the most that client-side `kubectl apply` can keep in its annotation.
	maxPropertiesBytes = 224 << 10
	// maxDepth is the most objects that a schema describes inside one another.
	maxDepth = 16
)

// propertiesSchema describes a type's properties to the greatest depth that fits, which it also returns.
func propertiesSchema(t *catalog.Type) (properties schema, depth int) {
	for depth = maxDepth; ; depth-- {
		b := schemaBuilder{typ: t, depth: depth}
		properties = b.object(t.Properties, nil)
		if depth == 1 || !b.tooLarge() && fits(properties) {
			properties.Description = "The properties of " + t.Type +
				". Any string may hold references such as $(S3Bucket/assets/arn). See " + t.DocsURL()
			return properties, depth
		}
	}
}

// PropertiesInFull describes a type's properties for a JSON Schema, which can say more than a CRD. A union has each of its
// options, a string lists its known values in Example, and an object that the CRD cuts off is a Ref to one of Definitions.
func PropertiesInFull(t *catalog.Type) apiextensionsv1.JSONSchemaProps {
	cut, depth := propertiesSchema(t)
	shared := &definitions{names: map[*catalog.Shape]string{}, schemas: apiextensionsv1.JSONSchemaDefinitions{}}
	b := schemaBuilder{typ: t, depth: depth, shared: shared}
	properties := b.object(t.Properties, nil)
	properties.Description, properties.Definitions = cut.Description, shared.schemas
	return properties
}

// definitions describe each object once, for all the places that refer to it.
type definitions struct {
	names   map[*catalog.Shape]string
	schemas apiextensionsv1.JSONSchemaDefinitions
}

// refer names an object before it describes it, since the object may hold itself.
func (d *definitions) refer(s *catalog.Shape) schema {
	if d.names[s] == "" {
		d.names[s] = "object" + strconv.Itoa(len(d.names)+1)
		b := schemaBuilder{depth: 1, shared: d}
		d.schemas[d.names[s]] = b.object(s, nil)
	}
	return schema{Ref: ptr.To("#/definitions/" + d.names[s])}
}

func fits(s schema) bool {
	encoded, err := json.Marshal(s)
	return err == nil && len(encoded) <= maxPropertiesBytes
}

type schemaBuilder struct {
	// typ is nil inside a definition, which has no one place in its type.
	typ    *catalog.Type
	depth  int
	inside []*catalog.Shape
	// leastBytes is a lower bound on the schema's size so far. It stops the walk of a huge type early.
	leastBytes int
	// shared is set by PropertiesInFull, and nil for a CRD.
	shared *definitions
}

// tooLarge reports whether a CRD has no room for the schema.
func (b *schemaBuilder) tooLarge() bool {
	return b.shared == nil && b.leastBytes > maxPropertiesBytes
}

// shape returns the schema of one value. Its path is spelled as in catalog.ReplacingPath.
func (b *schemaBuilder) shape(s *catalog.Shape, path []string) schema {
	switch s.Kind {
	case catalog.String:
		if b.shared != nil && len(s.Enum) > 0 {
			known, _ := json.Marshal(s.Enum) // Text always encodes.
			return schema{Type: "string", Example: &apiextensionsv1.JSON{Raw: known}}
		}
		return schema{Type: "string"}
	case catalog.Boolean:
		// It takes no reference, which would pass an admission policy such as `publiclyAccessible != true`.
		return schema{Type: "boolean"}
	case catalog.Integer:
		return orReference(schema{Type: "integer", Minimum: clone(s.Min), Maximum: clone(s.Max)})
	case catalog.Number:
		return orReference(schema{Type: "number", Minimum: clone(s.Min), Maximum: clone(s.Max)})
	case catalog.List:
		items := b.shape(s.Elem, append(path, "*"))
		return schema{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items}}
	case catalog.Map:
		values := b.shape(s.Elem, append(path, "*"))
		return schema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &values}}
	case catalog.Object:
		return b.object(s, path)
	case catalog.Union:
		if b.shared == nil {
			return unionSchema(s)
		}
		var union schema
		for _, option := range s.Options {
			union.AnyOf = append(union.AnyOf, b.shape(option, path))
		}
		return union
	}
	return unchecked("")
}

func (b *schemaBuilder) object(s *catalog.Shape, path []string) schema {
	if b.cuts(s) {
		if b.shared != nil {
			return b.shared.refer(s)
		}
		return unchecked("object")
	}
	b.inside = append(b.inside, s)
	defer func() { b.inside = b.inside[:len(b.inside)-1] }()

	object := schema{Type: "object", Properties: make(map[string]schema, len(s.Fields))}
	for _, field := range s.Fields {
		fieldPath := slices.Concat(path, []string{field.Name})
		property := b.shape(field.Shape, fieldPath)
		property.Description = describe(b.typ, field, fieldPath, b.shared == nil && b.cuts(innermost(field.Shape)))
		object.Properties[field.Key] = property
		if field.Required {
			object.Required = append(object.Required, field.Key)
		}
		b.leastBytes += len(field.Key) + len(property.Description) + len(`"":{"description":"","type":"array"}`)
	}
	return object
}

// cuts reports whether the fields of an object are left out at this point of the walk.
func (b *schemaBuilder) cuts(s *catalog.Shape) bool {
	return len(s.Fields) > 0 && (len(b.inside) >= b.depth || slices.Contains(b.inside, s) || b.tooLarge())
}

// unionSchema approximates a union. The only union that a structural schema can express is int-or-string.
func unionSchema(s *catalog.Shape) schema {
	only := func(kinds ...catalog.ShapeKind) bool {
		return !slices.ContainsFunc(s.Options, func(o *catalog.Shape) bool { return !slices.Contains(kinds, o.Kind) })
	}
	switch {
	case only(catalog.Integer, catalog.String):
		return schema{XIntOrString: true}
	case only(catalog.Object, catalog.Map):
		return unchecked("object")
	}
	return unchecked("")
}

// unchecked is a schema that accepts any value of a JSON type, or of every type if that is empty.
func unchecked(jsonType string) schema {
	return schema{Type: jsonType, XPreserveUnknownFields: ptr.To(true)}
}

// innermost returns the shape of the elements inside any lists and maps.
func innermost(s *catalog.Shape) *catalog.Shape {
	for s.Elem != nil {
		s = s.Elem
	}
	return s
}

// clone copies a bound, so that editing a CRD cannot change the shared catalog.
func clone(bound *float64) *float64 {
	if bound == nil {
		return nil
	}
	return ptr.To(*bound)
}

package crd

import (
	"encoding/json"
	"slices"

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

	// wholeReference is the only string that an integer field takes. Rendering checks the rest of its syntax.
	wholeReference = `^\$\([^()]+[/:][^()]+\)$`
)

// propertiesSchema describes a type's properties to the greatest depth that fits.
func propertiesSchema(t *catalog.Type) schema {
	for depth := maxDepth; ; depth-- {
		b := schemaBuilder{typ: t, depth: depth}
		properties := b.object(t.Properties, nil)
		if depth == 1 || !b.full() && fits(properties) {
			properties.Description = "The properties of " + t.Type +
				". Any string may hold references such as $(S3Bucket/assets/arn). See " + t.DocsURL()
			return properties
		}
	}
}

func fits(s schema) bool {
	encoded, err := json.Marshal(s)
	return err == nil && len(encoded) <= maxPropertiesBytes
}

type schemaBuilder struct {
	typ    *catalog.Type
	depth  int
	inside []*catalog.Shape
	// leastBytes is a lower bound on the schema's size so far. It stops the walk of a huge type early.
	leastBytes int
}

func (b *schemaBuilder) full() bool {
	return b.leastBytes > maxPropertiesBytes
}

// shape returns the schema of one value. Its path is spelled as in catalog.ReplacingPath.
func (b *schemaBuilder) shape(s *catalog.Shape, path []string) schema {
	switch s.Kind {
	case catalog.String:
		return schema{Type: "string"}
	case catalog.Boolean:
		return schema{Type: "boolean"}
	case catalog.Integer:
		return schema{XIntOrString: true, Pattern: wholeReference, Minimum: clone(s.Min), Maximum: clone(s.Max)}
	case catalog.Number:
		return schema{Type: "number", Minimum: clone(s.Min), Maximum: clone(s.Max)}
	case catalog.List:
		items := b.shape(s.Elem, append(path, "*"))
		return schema{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items}}
	case catalog.Map:
		values := b.shape(s.Elem, append(path, "*"))
		return schema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &values}}
	case catalog.Object:
		return b.object(s, path)
	case catalog.Union:
		return unionSchema(s)
	}
	return unchecked("")
}

func (b *schemaBuilder) object(s *catalog.Shape, path []string) schema {
	if b.cuts(s) {
		return unchecked("object")
	}
	b.inside = append(b.inside, s)
	defer func() { b.inside = b.inside[:len(b.inside)-1] }()

	object := schema{Type: "object", Properties: make(map[string]schema, len(s.Fields))}
	for _, field := range s.Fields {
		fieldPath := slices.Concat(path, []string{field.Name})
		property := b.shape(field.Shape, fieldPath)
		property.Description = describe(b.typ, field, fieldPath, b.cuts(innermost(field.Shape)))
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
	return len(s.Fields) > 0 && (len(b.inside) >= b.depth || slices.Contains(b.inside, s) || b.full())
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

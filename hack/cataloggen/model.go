package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// resource is one type, with the facts of both sources joined.
type resource struct {
	specResource
	root       *object
	attributes []attribute
	replacing  []replacingPath
	tags       *tags
}

type object struct {
	name   string
	fields []*field
}

type field struct {
	name, key   string
	shape       *shape
	required    bool
	writeOnly   bool
	replacement string // "yes", "maybe" or empty, from the specification
	min, max    *float64
	enum        []string

	// forms holds what the schema says of the field, wherever its object is used.
	forms []*node
}

type shape struct {
	kind    string // the word that the catalog uses, or "object"
	elem    *shape
	options []*shape
	object  *object
}

// tagDefinition is the specification's built-in tag type.
var tagDefinition = specDefinition{Name: "Tag", Properties: map[string]specProperty{
	"Key":   {Type: specType{Type: "string"}, Required: true},
	"Value": {Type: specType{Type: "string"}, Required: true},
}}

// buildResource joins the sources. The schema is nil for a type that cfn-lint lacks.
func buildResource(source specResource, definitions map[string]specDefinition, s *schema) (*resource, error) {
	if s == nil {
		s = &schema{root: &node{}}
	}
	b := builder{definitions: definitions, objects: map[string]*object{}, names: map[string]int{}}
	r := &resource{specResource: source, root: &object{}}
	if b.addFields(r.root, source.Properties); b.err != nil {
		return nil, b.err
	}
	r.refine(s)
	if err := r.mend(); err != nil {
		return nil, err
	}
	r.replacing = replacingPaths(r, s)
	r.tags = findTags(r)
	for _, o := range r.usedObjects() {
		if err := o.assignKeys(); err != nil {
			return nil, err
		}
	}
	var err error
	r.attributes, err = buildAttributes(source)
	return r, err
}

type builder struct {
	definitions map[string]specDefinition
	objects     map[string]*object // by the specification's id
	names       map[string]int
	err         error
}

func (b *builder) addFields(o *object, properties map[string]specProperty) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p := properties[name]
		f := &field{name: name, required: p.Required, replacement: p.CausesReplacement}
		f.shape = b.shape(p.Type, f)
		o.fields = append(o.fields, f)
	}
}

func (b *builder) shape(t specType, f *field) *shape {
	f.addEnum(t.AllowedValues)
	switch t.Type {
	case "string", "integer", "number", "boolean", "json":
		return &shape{kind: t.Type}
	case "date-time":
		return &shape{kind: "string"}
	case "array":
		return &shape{kind: "list", elem: b.shape(*t.Element, f)}
	case "map":
		return &shape{kind: "map", elem: b.shape(*t.Element, f)}
	case "tag":
		return b.object("tag", tagDefinition)
	case "ref":
		return b.object(t.Reference.ID, b.definitions[t.Reference.ID])
	case "union":
		var options []*shape
		for _, option := range t.Types {
			options = append(options, b.shape(option, f))
		}
		return union(options)
	}
	b.err = fmt.Errorf("%s has the unknown type %q", f.name, t.Type)
	return nil
}

func (b *builder) object(id string, definition specDefinition) *shape {
	if b.objects[id] == nil {
		o := &object{name: definition.Name}
		if b.names[definition.Name]++; b.names[definition.Name] > 1 {
			o.name += fmt.Sprintf("~%d", b.names[definition.Name])
		}
		b.objects[id] = o
		b.addFields(o, definition.Properties)
	}
	return &shape{kind: "object", object: b.objects[id]}
}

// union simplifies a choice that includes JSON, which covers any scalar. Beside
// a typed object (a table's KeySchema) the JSON only lets intrinsic functions in.
func union(options []*shape) *shape {
	typed := slices.DeleteFunc(slices.Clone(options), func(s *shape) bool { return s == nil || s.kind == "json" })
	u := &shape{kind: "union", options: typed}
	switch {
	case len(typed) < len(options) && len(u.objects()) == 0:
		return &shape{kind: "json"}
	case len(typed) == 1:
		return typed[0]
	}
	return u
}

// objects returns the objects that a shape holds directly or in lists, maps and unions.
func (s *shape) objects() []*object {
	if s == nil {
		return nil
	}
	if s.object != nil {
		return []*object{s.object}
	}
	objects := s.elem.objects()
	for _, option := range s.options {
		objects = append(objects, option.objects()...)
	}
	return objects
}

// usedObjects returns the root, then every object below it by name.
func (r *resource) usedObjects() []*object {
	objects := reachable(r.root)
	slices.SortFunc(objects, func(a, b *object) int { return strings.Compare(a.name, b.name) })
	return objects
}

func reachable(from *object) []*object {
	objects, seen := []*object{from}, map[*object]bool{from: true}
	for i := 0; i < len(objects); i++ {
		for _, f := range objects[i].fields {
			for _, o := range f.shape.objects() {
				if !seen[o] {
					seen[o], objects = true, append(objects, o)
				}
			}
		}
	}
	return objects
}

func (o *object) field(name string) *field {
	for _, f := range o.fields {
		if f.name == name {
			return f
		}
	}
	return nil
}

func (f *field) addEnum(values []any) {
	for _, value := range values {
		if text := fmt.Sprint(value); value != nil && !slices.Contains(f.enum, text) {
			f.enum = append(f.enum, text)
		}
	}
}

package main

import (
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

var (
	shapeWords = map[catalog.ShapeKind]string{
		catalog.String: "string", catalog.Integer: "integer", catalog.Number: "number", catalog.Boolean: "boolean",
		catalog.JSON: "json", catalog.List: "list", catalog.Map: "map", catalog.Object: "object", catalog.Union: "union",
	}
	formWords = map[catalog.AttributeForm]string{
		catalog.AttributeText: "text", catalog.AttributeList: "list", catalog.AttributeComplex: "complex",
	}
)

// catalogBreaches lists what a manifest could say of a released type, and today's catalog or CRD would not take.
func catalogBreaches(released []*catalogfile.Type) []string {
	var breaches []string
	for _, old := range released {
		found := []string{"has left the catalog"}
		if today, exists := catalog.ByKind(old.Kind); exists {
			spec := crd.ForType(today).Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
			found = slices.Concat(typeBreaches(old, today), fieldsNotInSchema("spec.properties", old.Root, spec.Properties["properties"]))
		}
		for _, breach := range found {
			breaches = append(breaches, kindPrefix+old.Kind+" "+breach)
		}
	}
	return breaches
}

func typeBreaches(old *catalogfile.Type, today *catalog.Type) []string {
	c := shapeComparison{seen: map[objectPair]bool{}}
	entry := catalogfile.Entry{Kind: today.Kind, Group: today.Group, AWSType: today.Type, Plural: today.Plural, ListKind: today.ListKind}
	if entry != old.Entry {
		c.report("has changed its names from %v to %v", old.Entry, entry)
	}
	for _, a := range old.Attributes {
		now, _ := today.Attribute(a.Name)
		if now.Key != a.Key || a.Form != "complex" && formWords[now.Form] != a.Form {
			c.report("has lost the %s attribute %s", a.Form, a.Key)
		}
	}
	c.compareObjects("spec.properties", old.Root, today.Properties)
	return c.breaches
}

// shapeComparison walks a released type and today's together, since the names of their objects may differ.
type shapeComparison struct {
	seen     map[objectPair]bool
	breaches []string
}

type objectPair struct {
	old   *catalogfile.Object
	today *catalog.Shape
}

func (c *shapeComparison) report(format string, args ...any) {
	c.breaches = append(c.breaches, fmt.Sprintf(format, args...))
}

func (c *shapeComparison) compareObjects(path string, old *catalogfile.Object, today *catalog.Shape) {
	if c.seen[objectPair{old, today}] {
		return
	}
	c.seen[objectPair{old, today}] = true
	for _, f := range old.Fields {
		if now := today.Field(f.Key); now == nil || now.Name != f.Name {
			c.report("has lost the field %s.%s", path, f.Key)
		} else {
			c.compareShapes(path+"."+f.Key, f, f.Shape, now.Shape)
		}
	}
	for _, now := range today.Fields {
		if f := old.Field(now.Name); now.Required && (f == nil || !f.Required) {
			c.report("now requires %s.%s", path, now.Key)
		}
	}
}

// compareShapes pairs the choices of each kind in their order. The field has the range of the numbers in its shape.
func (c *shapeComparison) compareShapes(path string, f *catalogfile.Field, old *catalogfile.Shape, today *catalog.Shape) {
	if today.Kind == catalog.JSON && len(old.Objects()) == 0 {
		// Free-form JSON takes any value, but does not turn keys into AWS's names.
		return
	}
	unpaired := []*catalog.Shape{today}
	if today.Kind == catalog.Union {
		unpaired = slices.Clone(today.Options)
	}
	for _, choice := range old.Choices() {
		i := slices.IndexFunc(unpaired, func(s *catalog.Shape) bool { return shapeWords[s.Kind] == choice.Kind })
		if i < 0 {
			c.report("no longer takes the shape %s at %s", choice, path)
			continue
		}
		now := unpaired[i]
		unpaired = slices.Delete(unpaired, i, i+1)
		switch {
		case choice.Object != nil:
			c.compareObjects(path, choice.Object, now)
		case choice.Elem != nil:
			c.compareShapes(path+"[]", f, choice.Elem, now.Elem)
		case now.Min != nil && (f.Min == nil || *now.Min > *f.Min), now.Max != nil && (f.Max == nil || *now.Max < *f.Max):
			c.report("has narrowed the range of %s", path)
		}
	}
}

// fieldsNotInSchema finds the released fields that the API server would drop, whatever the catalog says.
func fieldsNotInSchema(path string, old *catalogfile.Object, today schema) []string {
	if today.XPreserveUnknownFields != nil && *today.XPreserveUnknownFields {
		return nil
	}
	var breaches []string
	for _, f := range old.Fields {
		property, has := today.Properties[f.Key]
		if !has {
			breaches = append(breaches, fmt.Sprintf("has a CRD without %s.%s", path, f.Key))
		} else if objects := f.Shape.Objects(); len(objects) == 1 {
			breaches = append(breaches, fieldsNotInSchema(path+"."+f.Key, objects[0], innermost(property))...)
		}
	}
	return breaches
}

// innermost looks through lists and maps.
func innermost(s schema) schema {
	switch {
	case s.Items != nil && s.Items.Schema != nil:
		return innermost(*s.Items.Schema)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return innermost(*s.AdditionalProperties.Schema)
	}
	return s
}

package main

import (
	"cmp"
	"slices"

	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

func findTags(r *resource, source specResource) *catalogfile.Tags {
	f := r.Root.Field(cmp.Or(source.TagInformation.TagPropertyName, "Tags"))
	if f == nil {
		return nil
	}
	return &catalogfile.Tags{
		Property: f.Name,
		Style:    tagStyle(f.Shape, source.TagInformation.Variant),
		Replaces: slices.ContainsFunc(r.Replacing, func(p replacingPath) bool { return p.Path[0] == f.Name }),
	}
}

// tagStyle goes by the property's shape. The specification's variant decides
// only for free-form JSON, which has no shape.
func tagStyle(s *shape, variant string) string {
	if s.Kind == "map" && s.Elem.Kind == "string" || s.Kind == "json" && variant == "map" {
		return "map"
	}
	if s.Kind != "list" || s.Elem.Object == nil {
		return "other"
	}
	var names []string
	for _, f := range s.Elem.Object.Fields {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	switch {
	case slices.Equal(names, []string{"Key", "Value"}):
		return "list"
	case slices.Equal(names, []string{"Key", "PropagateAtLaunch", "Value"}):
		return "asg"
	}
	return "other"
}

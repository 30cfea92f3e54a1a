package main

import (
	"cmp"
	"slices"
)

type tags struct {
	property, style string
	replaces        bool
}

func findTags(r *resource) *tags {
	f := r.root.field(cmp.Or(r.TagInformation.TagPropertyName, "Tags"))
	if f == nil {
		return nil
	}
	return &tags{
		property: f.name,
		style:    tagStyle(f.shape, r.TagInformation.Variant),
		replaces: slices.ContainsFunc(r.replacing, func(p replacingPath) bool { return p.path[0] == f.name }),
	}
}

// tagStyle goes by the property's shape. The specification's variant decides
// only for free-form JSON, which has no shape.
func tagStyle(s *shape, variant string) string {
	if s.kind == "map" && s.elem.kind == "string" || s.kind == "json" && variant == "map" {
		return "map"
	}
	if s.kind != "list" || s.elem.object == nil {
		return "other"
	}
	var names []string
	for _, f := range s.elem.object.fields {
		names = append(names, f.name)
	}
	switch slices.Sort(names); {
	case slices.Equal(names, []string{"Key", "Value"}):
		return "list"
	case slices.Equal(names, []string{"Key", "PropagateAtLaunch", "Value"}):
		return "asg"
	}
	return "other"
}

package main

import (
	"math"
	"slices"
)

// refine adds what only the resource schema knows: ranges, more known values,
// wider types and write-only marks.
func (r *resource) refine(s *schema) {
	m := matcher{schema: s, seen: map[match]bool{}}
	m.matchObject(r.root, s.root)
	for _, o := range r.usedObjects() {
		for _, f := range o.fields {
			f.refine(s)
		}
	}
	for _, pointer := range s.WriteOnlyProperties {
		if at := r.locate(splitPointer(pointer)); at.field != nil {
			at.field.writeOnly = true
		}
	}
}

// matcher walks both sources together, since they name their definitions differently.
type matcher struct {
	*schema
	seen map[match]bool
}

type match struct {
	object *object
	form   *node
}

func (m matcher) matchObject(o *object, form *node) {
	if m.seen[match{o, form}] {
		return
	}
	m.seen[match{o, form}] = true
	for _, f := range o.fields {
		forms := m.forms(form.Properties[f.name])
		f.forms = append(f.forms, forms...)
		if form.Properties[f.name] != nil && !slices.Contains(form.Required, f.name) {
			// AWS can refuse a missing field, but nothing gets past one that is wrongly required.
			f.required = false
		}
		m.matchShape(f.shape, forms)
	}
}

func (m matcher) matchShape(s *shape, forms []*node) {
	for _, option := range s.options {
		m.matchShape(option, forms)
	}
	if s.elem != nil {
		m.matchShape(s.elem, m.elementForms(forms))
	}
	if s.object != nil {
		for _, form := range forms {
			m.matchObject(s.object, form)
		}
	}
}

func (s *schema) elementForms(forms []*node) []*node {
	var elements []*node
	for _, form := range forms {
		elements = append(elements, form.elements()...)
	}
	return s.forms(elements...)
}

func (f *field) refine(s *schema) {
	leaf, forms := f.shape, f.forms
	for leaf.elem != nil {
		leaf, forms = leaf.elem, s.elementForms(forms)
	}
	if isFreeForm(leaf, forms) {
		*leaf = shape{kind: "json"}
	}
	switch leaf.kind {
	case "json", "object", "boolean":
		f.enum = nil
		return
	case "integer", "number":
		f.min, f.max = widestRange(forms)
	}
	for _, form := range forms {
		f.addEnum(form.Enum)
	}
}

// isFreeForm finds JSON that the specification calls a string or an object without fields.
func isFreeForm(s *shape, forms []*node) bool {
	switch s.kind {
	case "string":
		// cfn-lint lets some real strings, such as environment variables, have every type.
		return slices.ContainsFunc(forms, func(n *node) bool { return n.allows("object") && !n.allows("boolean") })
	case "object":
		return len(s.object.fields) == 0 && !slices.ContainsFunc(forms, (*node).closed)
	}
	return false
}

// widestRange covers every use of a shared definition and every branch of a
// choice, because a range that is too narrow refuses what AWS accepts.
func widestRange(forms []*node) (low, high *float64) {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, form := range forms {
		if form.allows("integer") || form.allows("number") {
			lowest = min(lowest, valueOr(form.Minimum, math.Inf(-1)))
			highest = max(highest, valueOr(form.Maximum, math.Inf(1)))
		}
	}
	if lowest > highest {
		return nil, nil
	}
	return exactBound(lowest), exactBound(highest)
}

func valueOr(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}

// exactBound drops a bound that a float64 has rounded, such as the largest
// int64: the API server would overflow on it and refuse every value.
func exactBound(bound float64) *float64 {
	if math.Abs(bound) >= 1<<53 {
		return nil
	}
	return &bound
}

package main

import (
	"math"
	"slices"
)

// refine adds what only the resource schema knows: ranges, more known values,
// wider types and write-only marks.
func refine(r *resource, s *schema) {
	m := matcher{schema: s, seen: map[match]bool{}, formsOf: map[*field][]*node{}}
	m.matchObject(r.Root, s.root)
	for _, o := range r.Objects() {
		for _, f := range o.Fields {
			refineField(f, m.formsOf[f], s)
		}
	}
	for _, pointer := range slices.Concat(s.WriteOnlyProperties, newerWriteOnly[r.AWSType]) {
		if at := locate(r, splitPointer(pointer)); at.field != nil {
			at.field.WriteOnly = true
		}
	}
}

// matcher walks both sources together, since they name their definitions differently.
type matcher struct {
	*schema
	seen map[match]bool
	// formsOf holds what the schema says of each field, wherever its object is used.
	formsOf map[*field][]*node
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
	for _, f := range o.Fields {
		forms := m.forms(form.Properties[f.Name])
		m.formsOf[f] = append(m.formsOf[f], forms...)
		if form.Properties[f.Name] != nil && !slices.Contains(form.Required, f.Name) {
			// AWS can refuse a missing field, but nothing gets past one that is wrongly required.
			f.Required = false
		}
		m.matchShape(f.Shape, forms)
		m.loosenChoice(f.Shape, forms)
	}
}

// loosenChoice is for an object into which the specification has merged the branches of a choice. What one branch
// requires and another forbids is optional. A union has an object for each branch, and needs none of this.
func (m matcher) loosenChoice(s *shape, forms []*node) {
	for s.Elem != nil {
		s, forms = s.Elem, m.elementForms(forms)
	}
	if s.Object == nil {
		return
	}
	for _, f := range s.Object.Fields {
		has := func(form *node) bool { return form.Properties[f.Name] != nil }
		forbids := func(form *node) bool { return form.closed() && len(form.Properties) > 0 && !has(form) }
		if slices.ContainsFunc(forms, has) && slices.ContainsFunc(forms, forbids) {
			f.Required = false
		}
	}
}

func (m matcher) matchShape(s *shape, forms []*node) {
	for _, option := range s.Options {
		m.matchShape(option, forms)
	}
	if s.Elem != nil {
		m.matchShape(s.Elem, m.elementForms(forms))
	}
	if s.Object != nil {
		for _, form := range forms {
			m.matchObject(s.Object, form)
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

func refineField(f *field, forms []*node, s *schema) {
	leaf := f.Shape
	for leaf.Elem != nil {
		leaf, forms = leaf.Elem, s.elementForms(forms)
	}
	if isFreeForm(leaf, forms) {
		*leaf = shape{Kind: "json"}
	}
	switch leaf.Kind {
	case "json", "object", "boolean":
		f.Enum = nil
		return
	case "integer", "number":
		f.Min, f.Max = widestRange(forms)
	}
	for _, form := range forms {
		addEnum(f, form.Enum)
	}
}

// isFreeForm finds JSON that the specification calls a string or an object without fields.
func isFreeForm(s *shape, forms []*node) bool {
	switch s.Kind {
	case "string":
		// cfn-lint lets some real strings, such as environment variables, have every type.
		return slices.ContainsFunc(forms, func(n *node) bool { return n.allows("object") && !n.allows("boolean") })
	case "object":
		return len(s.Object.Fields) == 0 && !slices.ContainsFunc(forms, (*node).closed)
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

package params

import (
	"github.com/awslabs/goformation/v7/cloudformation"

	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Parse reads a user's string, and refuses what CloudFormation would run.
func (t *Table) Parse(text, field string) []reference.Part {
	if expr.HasResolve(text) {
		t.problems.Refuse(field, expr.ResolveAdvice)
		return nil
	}
	parts, err := reference.Parse(text)
	if err != nil {
		t.problems.Refuse(field, "%v", err)
	}
	return parts
}

// Text turns a user's string into a literal, or an intrinsic if it holds references.
func (t *Table) Text(text, field string) any {
	parts := t.Parse(text, field)
	pieces := make([]any, len(parts))
	for i, part := range parts {
		if part.Ref == nil {
			pieces[i] = part.Text
		} else {
			pieces[i] = t.Reference(*part.Ref, field)
		}
	}
	if len(parts) > 1 {
		t.joined = append(t.joined, joinedText{field, parts})
	}
	return expr.Concat(pieces...)
}

// Reference returns what stands for one reference in a template.
func (t *Table) Reference(ref reference.Reference, field string) any {
	switch {
	case ref.Split:
		t.problems.Refuse(field, "%s must be a whole item in a list of strings", ref)
		return ""
	case ref.Source == reference.Self:
		t.problems.Refuse(field, "%s works only under spec.outputs: a resource cannot be made from its own outputs", ref)
		return ""
	case ref.Source == reference.AWS:
		return map[string]expr.Intrinsic{"accountId": expr.AccountID, "region": expr.Region, "partition": expr.Partition}[ref.Key]
	case ref.Source == reference.Cairn:
		return t.scope.CairnValue(ref)
	case ref.Dynamic():
		return t.dynamicReference(ref, field)
	default:
		return t.ValueOf(scope.Need{Reference: ref, Field: field})
	}
}

func (t *Table) dynamicReference(ref reference.Reference, field string) string {
	if ref.Source != reference.SSM || !scope.IsPublicParameter(ref.Name) {
		t.scope.CheckPrefix(ref.Name, field, t.problems)
	}
	t.DynamicCount++
	text := scope.DynamicText(ref)
	t.dynamic[text] = ref
	return text
}

// Dynamic returns the reference to SSM or Secrets Manager that makes up all of a value in the template, if one does.
func (t *Table) Dynamic(value any) (reference.Reference, bool) {
	text, _ := value.(string)
	ref, found := t.dynamic[text]
	return ref, found
}

// Computed returns a user's text after a step: at once if it is literal, and otherwise as a parameter that Bind works out.
func (t *Table) Computed(text, field, label string, step Step) any {
	parts := t.Parse(text, field)
	if !hasReference(parts) {
		literal, _ := t.scope.Fill(parts, scope.Place{}, len(text), nil) // Only a reference can fail.
		value, err := step(literal)
		if err != nil {
			t.problems.Refuse(field, "%v", err)
		}
		return value
	}
	for _, part := range parts {
		switch ref := part.Ref; {
		case ref == nil, ref.Source == reference.AWS, ref.Source == reference.Cairn:
		case ref.Split, !ref.IsPlain():
			t.problems.Refuse(field, "%s cannot be used here; use another object's output, a ConfigMap key or an Account's value", ref)
		default:
			*ref = t.scope.Local(*ref)
			t.AddNeed(scope.Need{Reference: *ref, Field: field})
		}
	}
	name := t.nameFor(label + " " + text)
	if t.parameters[name] == nil {
		t.parameters[name] = &Parameter{Field: field, Parts: parts, Steps: []Step{step}}
		t.Declared[name] = cloudformation.Parameter{Type: "String"}
	}
	return expr.Ref(name)
}

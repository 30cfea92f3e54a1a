package raw

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// A Blueprint's values are named one way where it is refused, and another where an instance shows their faults.
const (
	fieldValues          = "spec.values"
	fieldBlueprintValues = "blueprint.values"
)

// FixedAdvice is for an instance that sets what its Blueprint fixes.
const FixedAdvice = "is fixed by the Blueprint's spec.values; remove it"

// checkFixed refuses the values that no instance could be given. One with a reference is checked again for each instance.
func (s setter) checkFixed(template *source.Template, values map[string]any) {
	var names []string
	for _, declared := range template.Parameters {
		names = append(names, declared.Name)
		value, isFixed := values[declared.Name]
		if field := fieldValues + "." + declared.Name; isFixed && s.mayFix(declared, value, field) {
			s.fix(declared, value, field)
		}
	}
	for _, name := range expr.SortedKeys(values) {
		if !s.problems.Full() && !slices.Contains(names, name) {
			s.problems.Refuse(problem.ChildField(fieldValues, name), "the template has no such parameter%s", problem.Suggestion(name, names))
		}
	}
}

func (s setter) mayFix(declared source.Parameter, value any, field string) bool {
	before := len(*s.problems)
	if declared.NoEcho {
		// An optional password may be closed to instances, since that gives nothing away.
		if value != "" || declared.Default == nil || *declared.Default != "" {
			s.problems.Refuse(field, "is secret (NoEcho), and anyone who reads the Blueprint would see it; leave it to each instance's "+
				"Secret, or drop the parameter and have the template read it with {{resolve:secretsmanager:NAME}}")
		}
		return len(*s.problems) == before
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		text, isScalar := expr.ScalarText(item)
		s.checkFixedText(text, field)
		// The whole list waits for its references, and its other items need not.
		if isList && isScalar && evaluate.IsListType(declared.Type) && !strings.Contains(text, "$(") {
			if err := checkItems(declared, spellingsOf(declared).of(text)); err != nil {
				s.problems.Refuse(field, "the value does not fit: %v", err)
			}
		}
	}
	return len(*s.problems) == before
}

// checkFixedText lets through only what an administrator decides. A tenant can write whatever is in a namespace.
func (s setter) checkFixedText(text, field string) {
	if expr.HasResolve(text) {
		s.problems.Refuse(field, "cannot hold {{resolve:...}}; write that in the template, and fix only the name that it reads")
	}
	parts, _ := reference.Parse(text) // Setting the value reports text that does not parse.
	for _, part := range parts {
		switch ref := part.Ref; {
		case ref == nil, ref.Source == reference.Cairn, ref.Source == reference.AccountValue, ref.Source == reference.AWS:
		case ref.Dynamic():
			s.problems.Refuse(field, "%s cannot be a fixed value; have the template itself read it with {{resolve:...}}", ref)
		default:
			s.problems.Refuse(field, "%s cannot be a fixed value, which takes only $(cairn:...) and $(aws:...); put the value in the "+
				"Account's spec.values and write $(cairn:values.KEY), or leave the parameter to instances", ref)
		}
	}
}

// fixAll gives a template the values of a Blueprint that has passed checkFixed.
func (s setter) fixAll(template *source.Template, values map[string]any) {
	for _, declared := range template.Parameters {
		if value, isFixed := values[declared.Name]; isFixed {
			s.fix(declared, value, fieldBlueprintValues+"."+declared.Name)
		}
	}
}

func (s setter) fix(declared source.Parameter, value any, field string) {
	s.Fixed = append(s.Fixed, declared.Name)
	// Fixing a parameter at its default changes no stack. A NoEcho one is fixed at nothing else.
	if !declared.NoEcho && !isDefault(declared, value) {
		s.set(declared, value, field)
	}
}

// Fixes reports whether spec.values has taken a property, by its key in an instance, away from instances.
func (bp *Blueprint) Fixes(key string) bool {
	for name := range bp.values {
		if catalog.LowerCamel(name) == key {
			return true
		}
	}
	return false
}

// FixedIn lists the properties that an instance has, and that this revision fixes.
func (bp *Blueprint) FixedIn(object *v1alpha1.Resource) []string {
	if len(bp.values) == 0 {
		return nil
	}
	return slices.DeleteFunc(expr.SortedKeys(propertiesOf(object)), func(key string) bool { return !bp.Fixes(key) })
}

// WithoutFixed returns an instance as the API server shows it once this revision is served.
func (bp *Blueprint) WithoutFixed(object *v1alpha1.Resource) *v1alpha1.Resource {
	return withoutProperties(object, bp.FixedIn(object))
}

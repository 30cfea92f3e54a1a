package shape

import (
	"fmt"
	"strconv"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// isTyped is true for a number or a boolean, where text must be one whole reference.
func isTyped(shape *catalog.Shape) bool {
	return shape.Kind == catalog.Integer || shape.Kind == catalog.Number || shape.Kind == catalog.Boolean
}

// typedReference has the value checked against the shape once it is known.
func (c *checker) typedReference(shape *catalog.Shape, text, field string) any {
	ref, whole := scope.WholeReference(text)
	switch {
	case !whole || ref.Source == reference.AWS || ref.Source == reference.Cairn:
		c.params.Parse(text, field)
		c.problems.Refuse(field, "must be %s, or one whole reference to such a value", describeShape(shape))
		return nil
	case shape.Kind == catalog.Boolean && (ref.Dynamic() || ref.Source == reference.Secret):
		// Deletion protection is a boolean, and so is much of what decides a replacement.
		c.problems.Refuse(field, "Cairn must be able to read a boolean from the stack, and %s would hide it; "+
			"use another object's output, a ConfigMap key or an Account's value", ref)
		return nil
	}
	value := c.params.Reference(ref, field)
	if name, ok := expr.Dig(value, "Ref").(string); ok {
		p := c.params.Get(name)
		p.Steps = append(p.Steps, func(text string) (string, error) {
			err := checkTyped(shape, text)
			if err != nil && field != p.Field {
				// One parameter may serve several fields, and its problems are reported at the first.
				err = fmt.Errorf("%s %w", field, err)
			}
			return text, err
		})
	}
	return value
}

func checkTyped(shape *catalog.Shape, text string) error {
	_, notWhole := strconv.ParseInt(text, 10, 64)
	switch {
	case shape.Kind == catalog.Boolean && (text == "true" || text == "false"):
		return nil
	case shape.Kind == catalog.Boolean, shape.Kind == catalog.Integer && notWhole != nil:
		return fmt.Errorf("must be %s", describeShape(shape))
	default:
		return CheckRange(text, shape.Min, shape.Max)
	}
}

func (c *checker) requireWrittenOut(awsType *catalog.Type, properties map[string]any) {
	for _, name := range services.Of(awsType.Type).WrittenOut {
		if _, _, isReference := expr.Call(properties[name]); isReference {
			c.problems.Refuse(scope.FieldProperties+"."+awsType.Properties.FieldNamed(name).Key,
				"decides which outputs the stack has, so it takes no reference; write true or false")
		}
	}
}

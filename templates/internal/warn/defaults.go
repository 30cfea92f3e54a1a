package warn

import (
	"slices"

	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Where a reference works, for each holder of a template.
const (
	inValues     = "the Blueprint's spec.values, which takes $(cairn:...) and $(aws:...), or to each instance's spec.properties"
	inParameters = "spec.parameters"
)

// checkDefaults finds a reference in a Default that is in use. It is neither filled in nor refused, since stacks that
// already run with the text must stay as they are.
func (c *checker) checkDefaults(place string) {
	declared := expr.AsMap(c.Document["Parameters"])
	for _, name := range expr.SortedKeys(declared) {
		fallback, _ := expr.Dig(declared, name, "Default").(string)
		if reference.IsIn(fallback) && c.Params.Get(name) == nil && !slices.Contains(c.Fixed, name) {
			c.add(problem.Warning{
				Field:   pathOf(fieldTemplate, "Parameters", name, "Default"),
				Message: "a reference is not filled in here, so AWS gets the text as it is written; move it to " + place,
				Outlook: problem.Misspelt,
			}, "")
		}
	}
}

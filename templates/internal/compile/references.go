package compile

import (
	"bytes"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// checkReferenceCount refuses a spec with too many references or referents, before anything is made of them.
func checkReferenceCount(spec *v1alpha1.ResourceSpec) error {
	if countOpenings(spec) <= limits.Referents {
		return nil
	}
	c := referenceCount{referents: map[reference.Reference]bool{}}
	for _, part := range freeForms(spec) {
		for _, value := range scope.Decode(part.raw, part.field, &problem.List{}) {
			expr.Walk(value, c.add)
		}
		if err := c.check(part.field); err != nil {
			return err
		}
	}
	for _, data := range targetData(spec) {
		for _, text := range data {
			c.add(text)
		}
	}
	return c.check("spec.outputs")
}

type freeForm struct {
	field string
	raw   *apiextensionsv1.JSON
}

func freeForms(spec *v1alpha1.ResourceSpec) []freeForm {
	return []freeForm{
		{scope.FieldProperties, spec.Properties}, {scope.FieldOverrides, spec.Overrides}, {scope.FieldParameters, spec.Parameters},
	}
}

func targetData(spec *v1alpha1.ResourceSpec) []map[string]string {
	if secret := spec.Outputs.Secret; secret != nil {
		return []map[string]string{spec.Outputs.ConfigMap.Data, secret.Data}
	}
	return []map[string]string{spec.Outputs.ConfigMap.Data}
}

// countOpenings is at least the number of references, and spares nearly every object the exact count.
func countOpenings(spec *v1alpha1.ResourceSpec) (count int) {
	for _, part := range freeForms(spec) {
		if part.raw != nil {
			count += bytes.Count(part.raw.Raw, []byte("$("))
		}
	}
	for _, data := range targetData(spec) {
		for _, text := range data {
			count += strings.Count(text, "$(")
		}
	}
	return count
}

type referenceCount struct {
	references int
	referents  map[reference.Reference]bool
}

func (c *referenceCount) add(value any) {
	text, _ := value.(string)
	if c.references > limits.References || !strings.Contains(text, "$(") {
		return
	}
	parts, _ := reference.Parse(text) // Rendering reports text that does not parse, and makes nothing of it.
	for _, part := range parts {
		if part.Ref == nil {
			continue
		}
		c.references++
		if referent := *part.Ref; referent.Name != "" {
			referent.Key, referent.Split = "", false
			c.referents[referent] = true
		}
	}
}

func (c *referenceCount) check(field string) error {
	switch {
	case c.references > limits.References:
		return problem.Invalid(field, "the spec has more than the limit of %s references: use fewer", limits.Number(limits.References))
	case len(c.referents) > limits.Referents:
		return problem.Invalid(field, "the spec %s", limits.Past(len(c.referents), "different referents", limits.Referents, "use fewer"))
	default:
		return nil
	}
}

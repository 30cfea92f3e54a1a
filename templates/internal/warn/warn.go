// Package warn finds what AWS would refuse in a template, and names the field that its user wrote it in.
package warn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/lint"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// Values is what is known of a template's parameters and its place.
type Values struct {
	// Given holds the parameters that do not take their defaults, secrets included.
	Given   map[string]string
	Unknown []string
	// Place is empty if it is not known.
	Place scope.Place
	// StackName is empty likewise.
	StackName string
}

// Deployment checks a template with its values.
func Deployment(t *draft.Template, values Values, ignored string) []problem.Warning {
	c := newChecker(t, ignored)
	c.checkNames()
	if t.Object.Kind == v1alpha1.KindStack {
		c.checkDefaults(inParameters)
	} else {
		c.checkDefaults(inValues)
	}
	c.checkResources(values, "")
	return c.finish()
}

// Blueprint checks a template that has no instance yet: as far as it can with its fixed values, and then with its defaults.
func Blueprint(t *draft.Template, ignored string) []problem.Warning {
	c := newChecker(t, ignored)
	c.checkNames()
	declared := expr.AsMap(t.Document["Parameters"])
	c.checkDefaults(inValues)
	fixed := writtenOut(t)
	all := slices.DeleteFunc(expr.SortedKeys(declared), func(name string) bool {
		_, known := fixed[name]
		return known
	})
	c.checkResources(Values{Given: fixed, Unknown: all}, "")
	required := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		fallback, _ := expr.ScalarText(expr.Dig(declared, name, "Default"))
		return fallback != "" && t.Params.Get(name) == nil
	})
	if len(required) < len(all) {
		c.checkResources(Values{Given: fixed, Unknown: required}, "with the parameters' defaults: ")
	}
	return c.finish()
}

// writtenOut returns a Blueprint's values that are the same for every instance.
func writtenOut(t *draft.Template) map[string]string {
	values := map[string]string{}
	for _, name := range t.Fixed {
		p := t.Params.Get(name)
		if p == nil {
			values[name], _ = expr.ScalarText(expr.Dig(t.Document, "Parameters", name, "Default"))
		} else if text, isLiteral := p.Literal(); isLiteral {
			values[name] = text
		}
	}
	return values
}

type checker struct {
	*draft.Template
	// document is the template in the form that is evaluated.
	document map[string]any
	macros   macros
	// stackName is empty if it is not known.
	stackName string
	ignored   []string
	found     problem.Warnings
	// reported holds each warning without its preface, since several readings of a resource may find the same.
	reported map[string]bool
	// spare is how much may still be read to try the branches of undecided conditions.
	spare int
	// findings counts those of lint, with repeats and those that are ignored.
	findings int
	// properties and overrides are a catalog kind's as its user wrote them. They are decoded for the first warning.
	properties, overrides map[string]any
}

func newChecker(t *draft.Template, ignored string) *checker {
	c := &checker{Template: t, document: t.Decoded(), reported: map[string]bool{}, spare: limits.Values}
	c.macros = macrosOf(t)
	c.ignored = IgnoredFields(ignored)
	for _, w := range t.Warnings {
		c.add(w, "")
	}
	return c
}

func (c *checker) add(w problem.Warning, preface string) {
	if key := w.String(); !c.reported[key] && !IsIgnored(w.Field, c.ignored) {
		c.reported[key] = true
		w.Message = preface + w.Message
		c.found.Add(w)
	}
}

// maxIgnored bounds the work that each warning costs.
const maxIgnored = 100

// IgnoredFields reads a list with commas or white space between.
func IgnoredFields(list string) []string {
	fields := strings.Fields(strings.ReplaceAll(list, ",", " "))
	return fields[:min(len(fields), maxIgnored)]
}

// IsIgnored is true for a field that is one of those listed, or lies inside one.
func IsIgnored(field string, ignored []string) bool {
	return slices.ContainsFunc(ignored, func(outer string) bool {
		rest, inside := strings.CutPrefix(field, outer)
		return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

// finish gives the warnings their lines, and puts the worst first.
func (c *checker) finish() []problem.Warning {
	locate(c.found, c.Source)
	slices.SortStableFunc(c.found, func(a, b problem.Warning) int { return cmp.Compare(b.Outlook, a.Outlook) })
	return c.found
}

func (c *checker) checkResources(values Values, preface string) {
	if c.macros.foreign {
		return
	}
	isKnown := func(name string) bool {
		// The value of such a parameter only names the one in SSM.
		kind, _ := expr.Dig(c.document, "Parameters", name, "Type").(string)
		return !slices.Contains(values.Unknown, name) && !strings.HasPrefix(kind, "AWS::SSM::Parameter::Value<")
	}
	e := evaluate.Partial(c.document, values.Given, isKnown, values.Place)
	e.SetStackName(values.StackName)
	c.stackName = values.StackName
	for _, logicalID := range expr.SortedKeys(c.Resources) {
		r := c.Resources[logicalID]
		if e.IsOff(r.Attributes["Condition"]) || hasMacro(r.Attributes) || r.Type == typeCustomResource {
			continue
		}
		first := reader{evaluator: e, secret: func(name string) string { return c.secret(name, values) }}
		if condition, conditional := r.Attributes["Condition"].(string); conditional {
			first.assumed = map[string]bool{condition: true}
		}
		c.checkBranches(logicalID, first, preface)
	}
}

func (c *checker) secret(name string, values Values) string {
	if value, given := values.Given[name]; given {
		return value
	}
	fallback, _ := expr.ScalarText(expr.Dig(c.document, "Parameters", name, "Default"))
	return fallback
}

const (
	// maxReadings bounds how many ways the undecided conditions of one resource are tried.
	maxReadings = 64
	// maxFindings ends the search in a template that is wrong all over, since wording a finding costs more than making it.
	maxFindings = 1000
)

// checkBranches reads a resource once with all that is undecided as unknown. It then assumes one condition at a time, each
// way. Two that stand side by side are never assumed together, since they may exclude each other.
func (c *checker) checkBranches(logicalID string, first reader, preface string) {
	readers := []reader{first}
	for i := 0; i < len(readers) && c.findings < maxFindings && (i == 0 || c.spare > 0); i++ {
		r := readers[i]
		c.checkResource(logicalID, &r, preface)
		if i > 0 {
			c.spare -= r.cost
		}
		for _, condition := range expr.SortedKeys(r.undecided) {
			if !r.undecidedBefore[condition] && len(readers) < maxReadings {
				readers = append(readers, r.assuming(condition, true), r.assuming(condition, false))
			}
		}
	}
}

func (c *checker) checkResource(logicalID string, r *reader, preface string) {
	awsType := c.Resources[logicalID].Type
	written := expr.Dig(c.document, "Resources", logicalID, "Properties")
	properties, known := r.read(written).(map[string]any)
	if !known {
		return
	}
	c.checkPasswords(logicalID, r, written, properties)
	c.checkTransformed(logicalID, r, written, properties)
	for _, f := range lint.Resource(awsType, properties, lint.Options{SpecNames: c.Main != nil && !c.IsCompanion(logicalID)}) {
		c.findings++
		at := r.trace(written, f.Path)
		if f.OfKey && len(at.steps) == len(f.Path) {
			// The key is written there, so whatever gives its value is not to blame.
			at.value = nil
		}
		// A Blueprint's author can name only the template's field, though an instance's property is blamed.
		if IsIgnored(templateField(logicalID, at), c.ignored) {
			continue
		}
		w := c.blame(logicalID, at, f.Message+c.stackNameIn(written, f.Path))
		switch {
		case f.Never:
			w.Outlook = problem.Impossible
		case isMisspeltProperty(awsType, f.Path):
			w.Outlook, w.Name = problem.Misspelt, f.Path[len(f.Path)-1]
		default:
			w.Outlook = problem.Unlisted
		}
		w.Outlook = min(w.Outlook, r.worst())
		c.add(w, preface)
	}
}

// stackNameIn explains a fault in a property that is built from the stack's name, which is longer than authors expect.
func (c *checker) stackNameIn(written any, path []string) string {
	if c.stackName == "" || len(path) == 0 || !slices.Contains(expr.NamesUsed(expr.Dig(written, path[0])), "AWS::StackName") {
		return ""
	}
	return ". Here AWS::StackName is " + c.stackName
}

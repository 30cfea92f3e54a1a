// Package lint finds what AWS would refuse in one resource's properties. It does no I/O.
//
// It has three sources: the catalog's shapes, the constraints in data/ that hack/lintgen takes from AWS's schemas, and the
// checks in internal/services. Where it cannot tell, it says nothing.
package lint

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
)

// Unknown stands for a value that is not known yet, or for a function's result. It is never reported.
type Unknown struct{}

// Pending stands for a value that is not known yet, but is surely set, as a reference is. Two are equal if they stand for the
// same value, so a repeat is found.
type Pending string

// Secret is a known text that no message may quote.
type Secret string

// Finding is one thing that AWS would refuse.
type Finding struct {
	// Path leads from the resource's Properties, in AWS's names, with list indexes as decimal text.
	Path []string
	// Message says what is wrong and the fix, without the field's own name.
	Message string
	// Never is true if no later AWS could take it, such as a broken name or grammar. A list of values may grow.
	Never bool
	// OfKey is true if the last step of Path is what is wrong, whatever its value.
	OfKey bool
}

// Options says how findings are worded.
type Options struct {
	// SpecNames spells other properties in messages as a Cairn spec does, not as a template does.
	SpecNames bool
}

const (
	maxFindings = 50
	// maxSteps ends the work on a value that choices within choices would have us visit again and again.
	maxSteps = 1_000_000
)

// Resource checks the properties of a resource, and finds nothing in a type that the catalog lacks. Scalars may be strings,
// bools, json.Number or float64. Findings are sorted by path, with one for a path at most.
func Resource(awsType string, properties map[string]any, options Options) []Finding {
	t, ok := catalog.ByType(awsType)
	if !ok {
		return nil
	}
	c := &checker{run: &run{Options: options, root: t.Properties, definitions: constraintsOf(awsType)}}
	// The first finding at a path stands, and a service's own checks have the better words.
	known := services.Of(awsType)
	c.passwords(known.Secrets, properties)
	for i := range known.Checks {
		c.apply(&known.Checks[i], properties)
	}
	c.walk(nil, properties, t.Properties, c.definitions[rootName])
	c.tags(t.Tags, properties)
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return slices.CompareFunc(a.Path, b.Path, compareSteps) })
	return c.findings
}

// compareSteps puts item 2 before item 10.
func compareSteps(a, b string) int {
	if len(a) != len(b) && strings.Trim(a+b, "0123456789") == "" {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

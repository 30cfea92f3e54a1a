package templates

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/access"
	"github.com/cairn-operator/cairn/templates/internal/neighbours"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/raw"
	"github.com/cairn-operator/cairn/templates/internal/shape"
	"github.com/cairn-operator/cairn/templates/internal/warn"
	"github.com/cairn-operator/cairn/templates/reference"
)

type (
	// Warning is a likely mistake that Cairn sends to AWS all the same: a Field, a Message and an Outlook. One about a
	// template has a Field that starts with "template.", and its Line there.
	Warning = problem.Warning
	// Outlook is what AWS is expected to make of the subject of a warning. A greater one is worse.
	Outlook = problem.Outlook
)

// The outlooks.
const (
	// Accepted is deployed, and is unsafe or does not do what was meant.
	Accepted = problem.Accepted
	// Unlisted is refused by AWS as Cairn knows it. AWS may have added it since.
	Unlisted = problem.Unlisted
	// Misspelt is an unlisted name that is close to a listed one, or a sure mistake that AWS may not notice.
	Misspelt = problem.Misspelt
	// Impossible is what no later AWS could take.
	Impossible = problem.Impossible
)

// Warnings lists the deployment's likely mistakes, the worst first, and works them out anew on each call.
// ignored lists fields as the annotation cairn.dev/ignore-warnings does. secrets may be nil, or give the value of a
// Secret's key that Bind had only a token for. No message quotes a secret.
func (d *Deployment) Warnings(ignored string, secrets func(reference.Reference) (value string, known bool)) []Warning {
	return d.compiled.Warnings(d.bound, ignored, secrets)
}

// BlueprintWarnings is Warnings for a Blueprint by itself.
func BlueprintWarnings(blueprint *Blueprint, ignored string) []Warning {
	t := raw.DraftOf(blueprint)
	access.WarnOfChosenNamespaces(t)
	return warn.Blueprint(t, ignored)
}

// GrantWarnings finds the grants that cannot work because of how the objects that they name are set up.
func GrantWarnings(object *v1alpha1.Resource, around Neighbours) []Warning {
	return neighbours.GrantWarnings(object, around)
}

// DroppedNull finds a null that meant something in a manifest, and that kubectl apply left out of the object. applied is
// the manifest, as kubectl's annotation has it.
func DroppedNull(object *v1alpha1.Resource, applied string) (Warning, bool) {
	return shape.DroppedNull(object, applied)
}

// IsIgnored reports whether a field is among those that are ignored, or inside one.
func IsIgnored(field, ignored string) bool { return warn.IsIgnored(field, warn.IgnoredFields(ignored)) }

// NewWarnings returns those of after that are not among before, on whichever line.
func NewWarnings(before, after []Warning) []Warning {
	return slices.DeleteFunc(slices.Clone(after), func(w Warning) bool { return slices.ContainsFunc(before, w.Same) })
}

package problem

import (
	"slices"

	"github.com/cairn-operator/cairn/internal/limits"
)

// Outlook is what AWS is expected to make of the subject of a warning. A greater one is worse.
type Outlook int

// The outlooks.
const (
	// Accepted is deployed, and is unsafe or does not do what was meant.
	Accepted Outlook = iota
	// Unlisted is refused by AWS as Cairn knows it. AWS may have added it since.
	Unlisted
	// Misspelt is an unlisted name that is close to a listed one, or a sure mistake that AWS may not notice.
	Misspelt
	// Impossible is what no later AWS could take.
	Impossible
)

// Warning is a likely mistake that Cairn sends to AWS all the same.
type Warning struct {
	// Field is a path such as spec.properties.queueName, or template.Resources.Queue.Type.
	Field   string
	Message string
	Outlook Outlook
	// Name is set if the fault is a name that nothing defines. AWS quotes it when it refuses it.
	Name string
	// Line is set for a field of a template, and counts from the template's first.
	Line int
}

// String returns the field and the message.
func (w Warning) String() string { return w.Field + ": " + w.Message }

// Same is true for a warning that says the same of the same field.
func (w Warning) Same(other Warning) bool {
	return w.Field == other.Field && w.Message == other.Message
}

// Warnings collects a bounded number of warnings.
type Warnings []Warning

// Add passes over a warning that the list has already. In a full list it takes the place of a milder one, if there is any.
func (l *Warnings) Add(w Warning) {
	w.Field, w.Message = limits.Abridge(w.Field), limits.Abridge(w.Message)
	if slices.ContainsFunc(*l, w.Same) {
		return
	}
	if len(*l) < limits.Problems {
		*l = append(*l, w)
	} else if i := slices.IndexFunc(*l, func(old Warning) bool { return old.Outlook < w.Outlook }); i >= 0 {
		(*l)[i] = w
	}
}

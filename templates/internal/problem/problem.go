// Package problem says why an object is refused.
package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
)

// Problem is one reason why an object cannot be deployed.
type Problem struct {
	// Reason is InvalidSpec or NotAllowed.
	Reason string
	// Field is a path such as spec.properties.queueName.
	Field   string
	Message string
}

// Error returns the field and the message.
func (p Problem) Error() string { return p.Field + ": " + p.Message }

// Problems is the error for an object that is refused.
type Problems []Problem

// Error joins the problems on one line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "; ")
}

// Reason is NotAllowed if any problem is, since no edit to the spec alone may mend that one.
func (ps Problems) Reason() string {
	if slices.ContainsFunc(ps, func(p Problem) bool { return p.Reason == v1alpha1.ReasonNotAllowed }) {
		return v1alpha1.ReasonNotAllowed
	}
	return v1alpha1.ReasonInvalidSpec
}

// Invalid is the error for one fault in a spec.
func Invalid(field, format string, args ...any) error {
	var l List
	l.Refuse(field, format, args...)
	return l.Err()
}

// List collects problems. A check adds to it and carries on, so that a user sees several at once.
type List []Problem

// Refuse adds a fault in the spec.
func (l *List) Refuse(field, format string, args ...any) {
	l.addf(v1alpha1.ReasonInvalidSpec, field, format, args...)
}

// Deny adds something that the Account does not allow.
func (l *List) Deny(field, format string, args ...any) {
	l.addf(v1alpha1.ReasonNotAllowed, field, format, args...)
}

func (l *List) addf(reason, field, format string, args ...any) {
	if !l.Full() {
		l.Add(Problem{reason, field, fmt.Sprintf(format, args...)})
	}
}

// Add passes over a problem that the list has already, and over any once it is full.
func (l *List) Add(p Problem) {
	if l.Full() {
		return
	}
	p.Field, p.Message = limits.Abridge(p.Field), limits.Abridge(p.Message)
	if !slices.Contains(*l, p) {
		*l = append(*l, p)
	}
}

// Any is true once there is a problem.
func (l *List) Any() bool { return len(*l) > 0 }

// Full is true once looking for more problems is wasted work.
func (l *List) Full() bool { return len(*l) >= limits.Problems }

// Err returns nil, or the problems as Problems.
func (l *List) Err() error {
	if !l.Any() {
		return nil
	}
	return Problems(*l)
}

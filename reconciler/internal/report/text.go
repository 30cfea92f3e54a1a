package report

import (
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
)

// The most bytes in a condition's message, in a cause that one quotes, and in an Event's message.
const (
	MaxMessage = 1500
	MaxCause   = 900
	maxEvent   = 1000
)

// Cut shortens a message that passes a limit.
func Cut(message string, limit int) string {
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "..."
}

// shown is how every message leaves the operator. Escaping comes first, since it makes text longer.
func shown(message string, limit int) string { return Cut(printable.Line(message), limit) }

// EscapeStatus escapes the controls in all that a status says to people. Outputs and IDs are data, and stay exact.
func EscapeStatus(status *v1alpha1.ResourceStatus) {
	escape := func(texts ...*string) {
		for _, text := range texts {
			*text = printable.Line(*text)
		}
	}
	for i := range status.Conditions {
		escape(&status.Conditions[i].Message)
	}
	for i := range status.LeftBehind {
		escape(&status.LeftBehind[i].Reason)
	}
	if status.Failure != nil {
		escape(&status.Failure.Message, &status.Failure.FirstCause)
	}
	if status.Stack != nil && status.Stack.LatestEvent != nil {
		escape(&status.Stack.LatestEvent.Reason)
	}
	if status.Operation != nil {
		// History takes its fields from here.
		for i := range status.Operation.Fields {
			escape(&status.Operation.Fields[i])
		}
	}
	if status.Plan == nil {
		return
	}
	for i := range status.Plan.Changes {
		change := &status.Plan.Changes[i]
		escape(&change.Note)
		for j := range change.Properties {
			property := &change.Properties[j]
			escape(&property.Name, &property.Before, &property.After)
		}
	}
}

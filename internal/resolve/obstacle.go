package resolve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Obstacle is one reason why an object cannot be deployed as things are.
type Obstacle struct {
	// Reason is the one that Ready shows.
	Reason string
	// Field is a path such as spec.properties.queueName. It is empty if no one field is the cause.
	Field   string
	Message string

	// Cause and Reference let a caller that knows more, such as the files that were given, say more.
	Cause     Cause
	Reference reference.Reference
	// Cycle is set for ReferenceCycle. It begins and ends with the object.
	Cycle []ID
}

// Cause tells apart obstacles that share a reason.
type Cause int

// The causes. Most obstacles need none.
const (
	_ Cause = iota
	// NoAccount: the object's Account does not exist.
	NoAccount
	// NoBlueprint: nothing serves the object's kind.
	NoBlueprint
	// NoKind: the referent's kind is neither in the catalog nor a Blueprint's.
	NoKind
	// NotInstalled: the referent's kind is in the catalog, and the cluster does not serve it.
	NotInstalled
	// NotShared: the referent is in another namespace, and is missing or not shared.
	NotShared
	// NoOutput: the referent can never give the value.
	NoOutput
	// NoData: the ConfigMap or Secret does not exist.
	NoData
	// NoKey: the ConfigMap or Secret lacks the key.
	NoKey
	// Misplaced: the spec asks for another place than the stack's.
	Misplaced
)

// Waits is true if the obstacle can go with no edit to the object.
func (o Obstacle) Waits() bool {
	return o.Reason == v1alpha1.ReasonWaitingForAccount || o.Reason == v1alpha1.ReasonWaitingForReference ||
		o.Reason == v1alpha1.ReasonWaitingForTurn
}

// String returns the field and the message.
func (o Obstacle) String() string {
	if o.Field == "" {
		return o.Message
	}
	return o.Field + ": " + o.Message
}

func obstacle(reason, field, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Field: field, Message: fmt.Sprintf(format, args...)}
}

func invalid(field, format string, args ...any) *Obstacle {
	return obstacle(v1alpha1.ReasonInvalidSpec, field, format, args...)
}

func notAllowed(field, format string, args ...any) *Obstacle {
	return obstacle(v1alpha1.ReasonNotAllowed, field, format, args...)
}

func waiting(field, format string, args ...any) *Obstacle {
	return obstacle(v1alpha1.ReasonWaitingForReference, field, format, args...)
}

func (o *Obstacle) because(cause Cause) *Obstacle {
	o.Cause = cause
	return o
}

// Obstacles are in the order in which they were met.
type Obstacles []Obstacle

// Refusals returns those that do not wait.
func (all Obstacles) Refusals() Obstacles {
	return slices.DeleteFunc(slices.Clone(all), Obstacle.Waits)
}

// Summary puts the obstacles into one, since a mistake should be heard of ahead of a wait: every refusal, or else the
// first wait. It returns nil if there are none.
func (all Obstacles) Summary() *Obstacle {
	if len(all) == 0 {
		return nil
	}
	refusals := all.Refusals()
	if len(refusals) == 0 {
		return &Obstacle{Reason: all[0].Reason, Message: all[0].String()}
	}
	reason := refusals[0].Reason
	var messages []string
	for _, refusal := range refusals {
		messages = append(messages, refusal.String())
		if refusal.Reason == v1alpha1.ReasonNotAllowed {
			// No edit to the spec alone may mend this one.
			reason = refusal.Reason
		}
	}
	return &Obstacle{Reason: reason, Message: strings.Join(slices.Compact(messages), "; ")}
}

func (all *Obstacles) add(o *Obstacle) {
	if o != nil {
		*all = append(*all, *o)
	}
}

// addProblems takes in a refusal from templates. It returns any other error.
func (all *Obstacles) addProblems(err error) error {
	problems, refused := errors.AsType[templates.Problems](err)
	if !refused {
		return err
	}
	for _, problem := range problems {
		all.add(&Obstacle{Reason: problem.Reason, Field: problem.Field, Message: problem.Message})
	}
	return nil
}

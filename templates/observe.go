package templates

import (
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/observe"
)

type (
	// Observation is a checked spec.observe. Bind says what it looks for, and Publish what it makes of that.
	Observation = observe.Observation
	// Sought is what an observed object looks for: a Stack, or a resource of a Type by its Identifier or its Tags.
	Sought = observe.Sought
	// Found is what is kept of a read: the Identifier, the Tags and the Outputs.
	Found = observe.Found
)

// FieldObserve is where an object says that it only reads.
const FieldObserve = observe.Field

// Observation is nil unless the object has spec.observe. It then has no Template and cannot be bound, and its Outputs are all
// that it might have.
func (r *Rendered) Observation() *Observation { return r.compiled.Observation }

// ObservationWarnings is Deployment.Warnings for an object with spec.observe, which has no deployment.
func (r *Rendered) ObservationWarnings() []Warning {
	t := r.compiled.Draft
	ignored := t.Object.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	return slices.DeleteFunc(slices.Clone(t.Warnings), func(w Warning) bool { return IsIgnored(w.Field, ignored) })
}

// ReadFound takes from a resource's model, as Cloud Control returns it, what any object could publish of it.
func ReadFound(t *catalog.Type, place Place, identifier string, model map[string]any) *Found {
	return observe.Read(t, place, identifier, model)
}

package templates

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/access"
	"github.com/cairn-operator/cairn/templates/internal/neighbours"
)

// Neighbours lets a check Get and List the objects around one. It shows only objects that this one may refer to.
type Neighbours = neighbours.Neighbours

// SharedWith reports whether objects in a namespace may refer to this one.
func SharedWith(object *v1alpha1.Resource, namespace string) bool {
	return neighbours.SharedWith(object, namespace)
}

// CheckPolicyOwner refuses a second owner of a queue's or topic's one policy. The error is of type Problems.
func CheckPolicyOwner(object *v1alpha1.Resource, around Neighbours) error {
	return neighbours.CheckPolicyOwner(object, around)
}

// Undeliverable lists the warnings about entries of allowFrom that let nothing in, but for those that the object ignores.
func (r *Rendered) Undeliverable() []Warning {
	t := r.compiled.Draft
	ignored := t.Object.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	return slices.DeleteFunc(access.Undeliverable(t), func(w Warning) bool { return IsIgnored(w.Field, ignored) })
}

// DeliveryAdvice says what to add so that a subscription or a sender delivers, or "" if nothing is known to be missing.
func DeliveryAdvice(object *v1alpha1.Resource, around Neighbours) string {
	return neighbours.DeliveryAdvice(object, around)
}

// FindCycle returns a shortest path of dependencies from an object back to itself, or nil. The path starts and ends with it.
func FindCycle(
	start v1alpha1.ObjectReference, dependencies func(v1alpha1.ObjectReference) []v1alpha1.ObjectReference,
) []v1alpha1.ObjectReference {
	return neighbours.FindCycle(start, dependencies)
}

// CycleMessage is ExplainCycle where no object observes.
func CycleMessage(path []v1alpha1.ObjectReference) string {
	return ExplainCycle(path, func(v1alpha1.ObjectReference) bool { return false })
}

// ExplainCycle shows a cycle's path and how to break it. observes tells which of its objects have spec.observe.
func ExplainCycle(path []v1alpha1.ObjectReference, observes func(v1alpha1.ObjectReference) bool) string {
	return neighbours.CycleMessage(path, observes)
}

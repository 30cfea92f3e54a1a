package neighbours

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// SharedWith reports whether objects in a namespace may refer to this one.
func SharedWith(object *v1alpha1.Resource, namespace string) bool {
	return object.Namespace == namespace || slices.ContainsFunc(object.Spec.SharedWith, func(pattern string) bool {
		matched, err := path.Match(pattern, namespace)
		return matched && err == nil
	})
}

// CheckSharing refuses a pattern in sharedWith that could never match.
func CheckSharing(object *v1alpha1.Resource, problems *problem.List) {
	for i, pattern := range object.Spec.SharedWith {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			problems.Refuse(fmt.Sprintf("spec.sharedWith[%d]", i), "must be a namespace's name or a pattern such as pr-*")
		}
	}
}

// Dependencies lists the objects that must be deployed before this one, each with its namespace.
// A planned ARN waits for nothing, so it is not among them.
func Dependencies(object *v1alpha1.Resource, needs []scope.Need, planned func(scope.Need) bool) []v1alpha1.ObjectReference {
	named := slices.Clone(object.Spec.DependsOn)
	for _, need := range needs {
		if need.Reference.Source == reference.Object && need.Reference.Key != reference.PlannedARN && !planned(need) {
			named = append(named, need.Reference.Target())
		}
	}
	var unique []v1alpha1.ObjectReference
	for _, dependency := range named {
		if dependency.Namespace == "" {
			dependency.Namespace = object.Namespace
		}
		if !slices.Contains(unique, dependency) {
			unique = append(unique, dependency)
		}
	}
	return unique
}

// FindCycle returns a shortest path of dependencies from an object back to itself, or nil. The path starts and ends with it.
func FindCycle(
	start v1alpha1.ObjectReference, dependencies func(v1alpha1.ObjectReference) []v1alpha1.ObjectReference,
) []v1alpha1.ObjectReference {
	reachedFrom := map[v1alpha1.ObjectReference]v1alpha1.ObjectReference{}
	for queue := []v1alpha1.ObjectReference{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range dependencies(queue[0]) {
			if _, seen := reachedFrom[next]; seen {
				continue
			}
			reachedFrom[next] = queue[0]
			if next != start {
				queue = append(queue, next)
				continue
			}
			path := []v1alpha1.ObjectReference{start}
			for at := queue[0]; at != start; at = reachedFrom[at] {
				path = append(path, at)
			}
			slices.Reverse(path[1:])
			return append(path, start)
		}
	}
	return nil
}

// CycleMessage shows a cycle's path and how to break it. It hides the names of objects in other namespaces,
// except the one that the first object refers to.
func CycleMessage(path []v1alpha1.ObjectReference, observes func(v1alpha1.ObjectReference) bool) string {
	steps := make([]string, len(path))
	for i, step := range path {
		switch {
		case step.Namespace == path[0].Namespace:
			steps[i] = step.Kind + "/" + step.Name
		case i == 1:
			steps[i] = step.String()
		default:
			steps[i] = "an object in " + step.Namespace
		}
	}
	return "these objects wait for each other: " + strings.Join(steps, " -> ") + ". " + cycleAdvice(path, steps, observes)
}

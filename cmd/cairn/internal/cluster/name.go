package cluster

import (
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// NameIn finds the cluster's name in a stack's, whose hash tells the right guess from the others.
func NameIn(objects []*v1alpha1.Resource) string {
	for _, object := range objects {
		if stack := object.Status.Stack; stack != nil {
			rest := strings.TrimPrefix(stack.Name, stored.StackPrefix)
			for end := range len(rest) {
				if rest[end] == '-' && stored.StackName(rest[:end], object.Namespace, object.Kind, object.Name) == stack.Name {
					return rest[:end]
				}
			}
		}
	}
	return ""
}

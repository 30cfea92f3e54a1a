// Package live makes sense of what AWS says that a resource is: its model, a JSON object under AWS's names. It does no I/O.
package live

import (
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
)

// Model is a live resource's properties, as Cloud Control returns them. Numbers are json.Number.
type Model = map[string]any

// Tags returns a resource's own tags, AWS's included. It returns nil if the model does not show them, as most listings do not.
func Tags(t *catalog.Type, model Model) map[string]string {
	if t.Tags == nil {
		return nil
	}
	tags := map[string]string{}
	switch value := model[t.Tags.Property].(type) {
	case map[string]any:
		for key, text := range value {
			tags[key] = textOf(text)
		}
	case []any:
		for _, item := range value {
			if tag, isObject := item.(map[string]any); isObject && tag["Key"] != nil {
				tags[textOf(tag["Key"])] = textOf(tag["Value"])
			}
		}
	default:
		return nil
	}
	return tags
}

// HasTags reports whether tags has each of the wanted ones. An empty value needs its key too.
func HasTags(tags, wanted map[string]string) bool {
	for key, value := range wanted {
		if has, set := tags[key]; !set || has != value {
			return false
		}
	}
	return true
}

// IsHidden is true for an object that a resource must have, and that a read leaves out or returns empty, such as a function's code.
func IsHidden(field *catalog.Field) bool {
	return field.Required && field.Shape.Kind == catalog.Object &&
		(field.WriteOnly || slices.ContainsFunc(field.Shape.Fields, func(inner *catalog.Field) bool { return inner.WriteOnly }))
}

func textOf(scalar any) string {
	if scalar == nil {
		return ""
	}
	return fmt.Sprint(scalar)
}

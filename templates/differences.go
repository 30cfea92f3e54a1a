package templates

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func (d *Deployment) differences(old, next evaluated, oldTags map[string]string) []v1alpha1.PropertyChange {
	var changes []v1alpha1.PropertyChange
	if old.awsType != next.awsType {
		return append(changes, v1alpha1.PropertyChange{Name: "Type", Before: shown(old.awsType), After: shown(next.awsType), Replaces: v1alpha1.ReplacesAlways})
	}
	if !same(old.condition, next.condition) {
		changes = append(changes, v1alpha1.PropertyChange{Name: "Condition", Replaces: v1alpha1.ReplacesSometimes})
	}
	if tagsReplace(next.awsType) && !maps.Equal(oldTags, d.Tags) {
		before, after := unshared(oldTags, d.Tags), unshared(d.Tags, oldTags)
		changes = append(changes, v1alpha1.PropertyChange{Name: "(stack tags)", Before: shown(before), After: shown(after), Replaces: v1alpha1.ReplacesSometimes})
	}
	eachDifference(nil, orEmpty(old.properties), orEmpty(next.properties), func(path []string, before, after any) {
		changes = append(changes, v1alpha1.PropertyChange{
			Name: d.plan.shownPath(next.awsType, path), Before: shown(before), After: shown(after),
			Replaces: replacement(next.awsType, path, before, after),
		})
	})
	// What forces a replacement comes first, so that the cut never hides it.
	slices.SortStableFunc(changes, func(a, b v1alpha1.PropertyChange) int {
		return cmp.Compare(cmp.Or(string(a.Replaces), "z"), cmp.Or(string(b.Replaces), "z"))
	})
	return changes[:min(len(changes), maxShownProperties)]
}

func orEmpty(fields map[string]any) map[string]any {
	if fields == nil {
		return map[string]any{}
	}
	return fields
}

func unshared(tags, others map[string]string) map[string]string {
	only := map[string]string{}
	for key, value := range tags {
		if others[key] != value {
			only[key] = value
		}
	}
	return only
}

// eachDifference descends through objects, and compares lists and functions whole.
func eachDifference(path []string, before, after any, report func(path []string, before, after any)) {
	oldFields, newFields := asMap(before), asMap(after)
	_, _, oldIsCall := call(before)
	_, _, newIsCall := call(after)
	if oldFields == nil || newFields == nil || oldIsCall || newIsCall {
		if !same(before, after) {
			report(path, before, after)
		}
		return
	}
	for _, key := range sortedSet(append(sortedKeys(oldFields), sortedKeys(newFields)...)) {
		eachDifference(append(slices.Clone(path), key), oldFields[key], newFields[key], report)
	}
}

func same(a, b any) bool { return reflect.DeepEqual(normal(a), normal(b)) }

// normal turns every scalar into text.
func normal(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = normal(field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = normal(item)
		}
		return items
	default:
		if text, isScalar := scalarText(value); isScalar {
			return text
		}
		return value
	}
}

func shown(value any) string {
	if value == nil {
		return ""
	}
	text, err := compact(value)
	if err != nil || strings.Contains(text, `\u0000secret:`) {
		return hidden
	}
	return shorten(strings.ReplaceAll(text, unknownFlagJSON, ""), maxShownValue)
}

// shownPath spells a path of AWS names as the user's manifest does.
func (b *builder) shownPath(awsType string, path []string) string {
	if b.awsType == nil || awsType != b.awsType.Type || len(path) == 0 {
		return cmp.Or(strings.Join(path, "."), "Properties")
	}
	keys := slices.Clone(path)
	shape := b.awsType.Properties
	for i, name := range path {
		switch {
		case shape == nil:
		case shape.Kind == catalog.Object && shape.FieldNamed(name) != nil:
			keys[i], shape = shape.FieldNamed(name).Key, shape.FieldNamed(name).Shape
		default:
			shape = shape.Elem
		}
	}
	return strings.Join(keys, ".")
}

// PropertyPath spells a path from AWS's drift report, such as /Tags/0/Value, as the user's manifest does.
func (r *Rendered) PropertyPath(logicalID, pointer string) string {
	path := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	if r.plan.main == nil || logicalID != MainResource {
		return logicalID + "." + strings.Join(path, ".")
	}
	return r.plan.shownPath(r.plan.main.Type, path)
}

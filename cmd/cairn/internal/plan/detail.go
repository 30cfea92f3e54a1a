package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// isPartial is true of a value that a comparison has cut short or hidden.
func isPartial(shown string) bool { return strings.HasSuffix(shown, "...") || shown == secret }

func isComposite(shown string) bool {
	return strings.HasPrefix(shown, "[") || strings.HasPrefix(shown, "{")
}

// detailed opens up the values that a comparison shows whole or cut short, since a reviewer must see the one line of a
// policy that changes.
func detailed(change v1alpha1.Change, previous, next *bound) []v1alpha1.PropertyChange {
	old, wanted := previous.properties(change.Resource, false), next.properties(change.Resource, false)
	isMain := next.MainType() != "" && change.Resource == stored.MainResource
	var properties []v1alpha1.PropertyChange
	if change.Action == v1alpha1.ActionAdd {
		properties = differences("", map[string]any{}, wanted)
	}
	for _, property := range change.Properties {
		var finer []v1alpha1.PropertyChange
		shown := []string{property.Before, property.After}
		if isMain || slices.ContainsFunc(shown, isPartial) || slices.ContainsFunc(shown, isComposite) {
			finer = differences(property.Name, find(old, property.Name), find(wanted, property.Name))
		}
		if len(finer) == 0 {
			finer = append(finer, property)
		}
		for _, each := range finer {
			each.Replaces = property.Replaces
			properties = append(properties, each)
		}
	}
	return relabelled(properties, previous, next)
}

func relabelled(properties []v1alpha1.PropertyChange, previous, next *bound) []v1alpha1.PropertyChange {
	for i, p := range properties {
		properties[i].Before, properties[i].After = previous.relabel(p.Before), next.relabel(p.After)
	}
	return properties
}

// find follows a dotted path whose keys may themselves hold dots.
func find(fields map[string]any, path string) any {
	if value, found := fields[path]; found {
		return value
	}
	for key, value := range fields {
		inner, isObject := value.(map[string]any)
		if rest, below := strings.CutPrefix(path, key+"."); below && isObject {
			if found := find(inner, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// differences lists the smallest parts in which two JSON values differ.
func differences(path string, old, next any) []v1alpha1.PropertyChange {
	oldFields, wasObject := old.(map[string]any)
	newFields, isObject := next.(map[string]any)
	oldItems, wasList := old.([]any)
	newItems, isList := next.([]any)
	switch {
	case show(old) == show(next):
		return nil
	case wasObject && isObject, old == nil && len(newFields) > 0, next == nil && len(oldFields) > 0:
		var found []v1alpha1.PropertyChange
		keys := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))))
		for _, key := range slices.Compact(keys) {
			found = append(found, differences(strings.TrimPrefix(path+"."+key, "."), oldFields[key], newFields[key])...)
		}
		return found
	case wasList && isList:
		if found := itemDifferences(path, oldItems, newItems); len(found) > 0 {
			return found
		}
	}
	return []v1alpha1.PropertyChange{{Name: path, Before: show(old), After: show(next)}}
}

// itemDifferences passes over the items that both lists have, so that one insertion is one line.
func itemDifferences(path string, old, next []any) []v1alpha1.PropertyChange {
	gone, added := unmatched(old, next), unmatched(next, old)
	var found []v1alpha1.PropertyChange
	if len(gone) == len(added) {
		for i := range gone {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, added[i]), old[gone[i]], next[added[i]])...)
		}
		return found
	}
	for _, i := range gone {
		found = append(found, v1alpha1.PropertyChange{Name: fmt.Sprintf("%s[%d]", path, i), Before: show(old[i])})
	}
	for _, i := range added {
		found = append(found, v1alpha1.PropertyChange{Name: fmt.Sprintf("%s[%d]", path, i), After: show(next[i])})
	}
	return found
}

// unmatched returns the positions of the items that the other list lacks.
func unmatched(items, others []any) []int {
	spare := map[string]int{}
	for _, other := range others {
		spare[show(other)]++
	}
	var positions []int
	for i, item := range items {
		if spare[show(item)]--; spare[show(item)] < 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

func show(value any) string {
	if value == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// settings compares the parts of two specs that are not rendered into properties.
func settings(old, next v1alpha1.ResourceSpec) []v1alpha1.PropertyChange {
	decode := func(spec v1alpha1.ResourceSpec) (fields map[string]any) {
		spec.Properties, spec.Overrides, spec.Parameters, spec.Template = nil, nil, nil, ""
		_ = json.Unmarshal([]byte(show(spec)), &fields) // It was encoded just now.
		return fields
	}
	return differences("spec", decode(old), decode(next))
}

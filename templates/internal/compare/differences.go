package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/redact"
)

const (
	maxShownValue      = 120
	maxShownProperties = 40
)

func (c *Comparison) differences(old, next evaluate.Resource) []v1alpha1.PropertyChange {
	if old.Type != next.Type {
		return []v1alpha1.PropertyChange{{Name: "Type", Before: shown(old.Type), After: shown(next.Type),
			Replaces: v1alpha1.ReplacesAlways}}
	}
	var changes []v1alpha1.PropertyChange
	if !expr.Same(old.Condition, next.Condition) {
		changes = append(changes, v1alpha1.PropertyChange{Name: "Condition", Replaces: v1alpha1.ReplacesSometimes})
	}
	if before, after := c.before.Tags, c.after.State.Tags; tagsReplace(next.Type) && !maps.Equal(before, after) {
		changes = append(changes, v1alpha1.PropertyChange{
			Name:     "(stack tags)",
			Before:   shown(unshared(before, after)),
			After:    shown(unshared(after, before)),
			Replaces: v1alpha1.ReplacesSometimes,
		})
	}
	eachDifference(nil, expr.OrEmpty(old.Properties), expr.OrEmpty(next.Properties), func(path []string, before, after any) {
		changes = append(changes, v1alpha1.PropertyChange{
			Name:     shownPath(c.after.Template.Type, next.Type, path),
			Before:   shownProperty(next.Type, path, before),
			After:    shownProperty(next.Type, path, after),
			Replaces: replacement(next.Type, path, before, after),
		})
	})
	// What forces a replacement comes first, so that the cut never hides it.
	slices.SortStableFunc(changes, func(a, b v1alpha1.PropertyChange) int {
		return cmp.Compare(cmp.Or(string(a.Replaces), "z"), cmp.Or(string(b.Replaces), "z"))
	})
	return changes[:min(len(changes), maxShownProperties)]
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
	oldFields, newFields := expr.AsMap(before), expr.AsMap(after)
	_, _, oldIsCall := expr.Call(before)
	_, _, newIsCall := expr.Call(after)
	if oldFields == nil || newFields == nil || oldIsCall || newIsCall {
		if !expr.Same(before, after) {
			report(path, before, after)
		}
		return
	}
	for _, key := range expr.SortedSet(append(expr.SortedKeys(oldFields), expr.SortedKeys(newFields)...)) {
		eachDifference(append(slices.Clone(path), key), oldFields[key], newFields[key], report)
	}
}

// holdsPassword is true if the value at a path is a password or has one inside. A dynamic reference only says where one is.
func holdsPassword(awsType string, path []string, value any) bool {
	return slices.ContainsFunc(services.Of(awsType).Secrets.Passwords, func(password []string) bool {
		shared := min(len(path), len(password))
		isValue := func(text string) bool {
			return !strings.HasPrefix(text, "{{resolve:") || !strings.HasSuffix(text, "}}")
		}
		return slices.Equal(path[:shared], password[:shared]) && expr.ContainsText(expr.Extract(value, password[shared:]), isValue)
	})
}

func shownProperty(awsType string, path []string, value any) string {
	if holdsPassword(awsType, path, value) {
		return redact.Hidden
	}
	return shown(value)
}

func shown(value any) string {
	if value == nil {
		return ""
	}
	text, safe := evaluate.Shown(value)
	if !safe {
		return redact.Hidden
	}
	return problem.Shorten(text, maxShownValue)
}

// shownPath spells a path of AWS names as the user's manifest does. main is the object's own type, or nil.
func shownPath(main *catalog.Type, awsType string, path []string) string {
	if main == nil || awsType != main.Type || len(path) == 0 {
		return cmp.Or(strings.Join(path, "."), "Properties")
	}
	keys := slices.Clone(path)
	shape := main.Properties
	for i, name := range path {
		switch {
		case shape == nil:
		case shape.Kind == catalog.Object && shape.FieldNamed(name) != nil:
			keys[i] = shape.FieldNamed(name).Key
			shape = shape.FieldNamed(name).Shape
		default:
			shape = shape.Elem
		}
	}
	return strings.Join(keys, ".")
}

// PropertyPath spells a path from AWS's drift report, such as /Tags/0/Value, as the user's manifest does.
func PropertyPath(main *catalog.Type, logicalID, pointer string) string {
	path := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	if main == nil || logicalID != stored.MainResource {
		return logicalID + "." + strings.Join(path, ".")
	}
	return shownPath(main, main.Type, path)
}

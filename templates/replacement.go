package templates

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

// owns is false for a companion, which Cairn replaces and removes as it needs to.
func (b *builder) owns(logicalID string) bool { return b.main == nil || logicalID == MainResource }

// guards reports whether replacing a resource is subject to approval.
func (b *builder) guards(logicalID, awsType string) bool {
	if b.main != nil {
		return logicalID == MainResource
	}
	return !slices.Contains(replacedByDesign, awsType)
}

func tagsReplace(awsType string) bool {
	t, known := catalog.ByType(awsType)
	return known && t.Tags != nil && t.Tags.Replaces
}

// replacement says whether a difference at a path of AWS names replaces the resource.
func replacement(awsType string, path []string, before, after any) v1alpha1.Replacement {
	t, known := catalog.ByType(awsType)
	if !known {
		return ""
	}
	var worst v1alpha1.Replacement
	for _, replacing := range t.ReplacingPaths() {
		shared := min(len(path), len(replacing.Path))
		if !slices.EqualFunc(replacing.Path[:shared], path[:shared], func(pattern, name string) bool { return pattern == "*" || pattern == name }) {
			continue
		}
		if rest := replacing.Path[shared:]; same(extract(before, rest), extract(after, rest)) {
			continue
		}
		if replacing.Certain {
			return v1alpha1.ReplacesAlways
		}
		worst = v1alpha1.ReplacesSometimes
	}
	return worst
}

// extract returns what a value holds at a path. Where it cannot look inside, it returns the whole.
func extract(value any, path []string) any {
	if _, _, isCall := call(value); isCall || len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case []any:
		if path[0] == "*" {
			path = path[1:]
		}
		var found []any
		for _, item := range value {
			if part := extract(item, path); part != nil {
				found = append(found, part)
			}
		}
		if found == nil {
			return nil
		}
		return found
	case map[string]any:
		if path[0] != "*" {
			return extract(value[path[0]], path[1:])
		}
		found := map[string]any{}
		for key, field := range value {
			if part := extract(field, path[1:]); part != nil {
				found[key] = part
			}
		}
		if len(found) == 0 {
			return nil
		}
		return found
	default:
		return value
	}
}

// replaceFingerprint covers all that could replace or remove a guarded resource, or that the catalog cannot judge.
// A newer catalog may change it. That costs one preview on the next edit, and never an update.
func (d *Deployment) replaceFingerprint() (string, error) {
	covered := map[string]any{}
	for logicalID, r := range d.state.resources {
		if d.plan.guards(logicalID, r.awsType) {
			covered[logicalID] = []any{r.awsType, r.condition, normal(replacingProperties(r))}
			if tagsReplace(r.awsType) {
				covered["stack tags"] = d.Tags
			}
		}
	}
	if d.plan.usesTransform() {
		covered["transform"] = d.Fingerprint
	}
	text, err := compact(covered)
	return stored.ReplaceFingerprint(text), err
}

func replacingProperties(r evaluated) map[string]any {
	t, known := catalog.ByType(r.awsType)
	watched := extrasByType[r.awsType].watched
	found := map[string]any{}
	for name, value := range r.properties {
		if !known || t.Properties.FieldNamed(name) == nil || slices.Contains(watched, name) {
			found[name] = value
		}
	}
	if known {
		for _, replacing := range t.ReplacingPaths() {
			if value := extract(r.properties, replacing.Path); value != nil {
				found[strings.Join(replacing.Path, "/")] = value
			}
		}
	}
	return found
}

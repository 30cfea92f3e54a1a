package compare

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/protect"
)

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
	matches := func(pattern, name string) bool { return pattern == "*" || pattern == name }
	var worst v1alpha1.Replacement
	for _, replacing := range t.ReplacingPaths() {
		shared := min(len(path), len(replacing.Path))
		if !slices.EqualFunc(replacing.Path[:shared], path[:shared], matches) {
			continue
		}
		if rest := replacing.Path[shared:]; expr.Same(expr.Extract(before, rest), expr.Extract(after, rest)) {
			continue
		}
		if replacing.Certain {
			return v1alpha1.ReplacesAlways
		}
		worst = v1alpha1.ReplacesSometimes
	}
	return worst
}

// ReplaceFingerprint covers all that could replace or remove a guarded resource, or that the catalog cannot judge.
// A newer catalog may change it. That costs one preview on the next edit, and never an update.
func ReplaceFingerprint(t *draft.Template, state *evaluate.State, fingerprint string) (string, error) {
	covered := map[string]any{}
	for logicalID, r := range state.Resources {
		if protect.Guarded(t, logicalID, r.Type) {
			covered[logicalID] = []any{r.Type, r.Condition, expr.Normal(replacingProperties(r))}
			if tagsReplace(r.Type) {
				covered["stack tags"] = state.Tags
			}
		}
	}
	if t.UsesTransform() {
		covered["transform"] = fingerprint
	}
	text, err := expr.Compact(covered)
	return stored.ReplaceFingerprint(text), err
}

func replacingProperties(r evaluate.Resource) map[string]any {
	t, known := catalog.ByType(r.Type)
	watched := services.Of(r.Type).Protection.Watched
	found := map[string]any{}
	for name, value := range r.Properties {
		if !known || t.Properties.FieldNamed(name) == nil || slices.Contains(watched, name) {
			found[name] = value
		}
	}
	if known {
		for _, replacing := range t.ReplacingPaths() {
			if value := expr.Extract(r.Properties, replacing.Path); value != nil {
				found[strings.Join(replacing.Path, "/")] = value
			}
		}
	}
	return found
}

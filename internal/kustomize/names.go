// Package kustomize finishes a rename that Kustomize has begun, by what spec.kustomize says of it.
//
// Kustomize rewrites only whole fields, and never the name inside $(Kind/name/key). Apply does that once, where an object
// is read, so that all other code, and every guard, sees only the names that exist in the cluster.
package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Field is where an object says how it was renamed.
const Field = "spec.kustomize"

// The kinds of Kubernetes that a spec names.
const (
	ConfigMap      = string(reference.ConfigMap)
	Secret         = string(reference.Secret)
	Service        = "Service"
	ServiceAccount = "ServiceAccount"
)

// A generator's hash is ten hex digits, of which 0, 1, 3, a and e are written as g, h, k, m and t.
var hash = regexp.MustCompile(`^-[245-9bcdfghkmt]{10}$`)

// WithoutHash takes a generator's hash off a name, if it has one.
func WithoutHash(name string) string {
	if at := strings.LastIndexByte(name, '-'); at > 0 && hash.MatchString(name[at:]) {
		return name[:at]
	}
	return name
}

// Generated returns the field that lists a kind's generated names, and those. The field is "" for a kind with no generator.
func Generated(k *v1alpha1.Kustomize, kind string) (field string, names []string) {
	if k == nil {
		k = &v1alpha1.Kustomize{}
	}
	switch kind {
	case Secret:
		return Field + ".secrets", k.Secrets
	case ConfigMap:
		return Field + ".configMaps", k.ConfigMaps
	default:
		return "", nil
	}
}

// IsOutside reports whether a name is to stay as it is written.
func IsOutside(k *v1alpha1.Kustomize, kind, name string) bool {
	return slices.Contains(k.Outside, kind+"/"+name)
}

// Written returns a name as it was before its prefix and suffix. It is false for one that does not have them, or if there are none.
func Written(k *v1alpha1.Kustomize, name string) (string, bool) {
	if k == nil {
		return name, false
	}
	rest, hasPrefix := strings.CutPrefix(name, k.Prefix)
	rest, hasSuffix := strings.CutSuffix(rest, k.Suffix)
	if !hasPrefix || !hasSuffix || rest == "" || rest == name {
		return name, false
	}
	return rest, true
}

// Derive makes a name from an object's own. It does so from the name as it was written, and adds the prefix and suffix
// afterwards, as Kustomize does for a pod that uses the result.
func Derive(object *v1alpha1.Resource, from func(objectName string) string) string {
	k := object.Spec.Kustomize
	if written, renamed := Written(k, object.Name); renamed {
		return k.Prefix + from(written) + k.Suffix
	}
	return from(object.Name)
}

// TargetName returns the default name of an object's targets, of at most limit characters.
func TargetName(object *v1alpha1.Resource, limit int) string {
	if name := Derive(object, func(name string) string { return stored.TargetName(name, object.Kind, limit) }); len(name) <= limit {
		return name
	}
	return stored.TargetName(object.Name, object.Kind, limit)
}

// Stable masks the generators' hashes in a text's references. What is named after the result keeps its name when a hash changes.
func Stable(k *v1alpha1.Kustomize, text string) string {
	if k == nil {
		return text
	}
	return rewrite(text, func(kind, name string) string {
		if _, generated := Generated(k, kind); slices.Contains(generated, name) && WithoutHash(name) != name {
			return WithoutHash(name) + "*"
		}
		return name
	})
}

// rewrite gives new names to the references that a text makes within its own namespace. Rendering reports a malformed one.
func rewrite(text string, rename func(kind, name string) string) string {
	if !strings.Contains(text, "$(") {
		return text
	}
	parts, _ := reference.Parse(text)
	var result strings.Builder
	changed := false
	for _, part := range parts {
		if part.Ref == nil {
			result.WriteString(reference.Escape(part.Text))
			continue
		}
		ref := *part.Ref
		if kind := KindOf(ref); kind != "" && ref.Namespace == "" {
			ref.Name = rename(kind, ref.Name)
		}
		changed = changed || ref != *part.Ref
		result.WriteString(ref.String())
	}
	if !changed {
		return text
	}
	return result.String()
}

// KindOf returns the kind of what a reference names in Kubernetes, or "" if it names nothing there.
func KindOf(ref reference.Reference) string {
	if ref.Source == reference.ConfigMap || ref.Source == reference.Secret {
		return string(ref.Source)
	}
	return ref.Kind
}

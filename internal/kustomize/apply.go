package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Refusal says why a spec's names cannot be worked out. The spec must then not be used.
type Refusal struct{ Field, Message string }

// Apply gives each name in a freshly decoded spec the form that it has in the cluster. It must run exactly once.
//
// It leaves spec.movedFrom alone: the old object is no part of the build, and admission policies must see whose stack is claimed.
func Apply(kind string, spec *v1alpha1.ResourceSpec) *Refusal {
	if spec.Kustomize == nil {
		return nil
	}
	r := &renamer{Kustomize: spec.Kustomize, data: map[[2]string]string{}}
	r.refuseTwins(Secret)
	r.refuseTwins(ConfigMap)
	r.references(spec)
	r.fields(spec)
	if r.refusal != nil {
		return r.refusal
	}
	// Each reference has grown.
	text, _ := json.Marshal(spec)
	if excess, past := errors.AsType[*limits.Excess](limits.CheckSpec(kind, text)); past {
		return &Refusal{excess.Field, "with the prefix and suffix in its references, " + excess.Message}
	}
	return nil
}

type renamer struct {
	*v1alpha1.Kustomize
	// data holds the new names of ConfigMaps and Secrets, by kind and name.
	data    map[[2]string]string
	refusal *Refusal
}

func (r *renamer) refuse(field, format string, args ...any) {
	if r.refusal == nil {
		r.refusal = &Refusal{field, fmt.Sprintf(format, args...)}
	}
}

// refuseTwins keeps apart what Stable would give one name.
func (r *renamer) refuseTwins(kind string) {
	field, names := Generated(r.Kustomize, kind)
	seen := map[string]string{}
	for _, name := range names {
		if other, found := seen[WithoutHash(name)]; found && other != name {
			r.refuse(field, "%q and %q differ only in a hash; list one of them", other, name)
		}
		seen[WithoutHash(name)] = name
	}
}

func (r *renamer) references(spec *v1alpha1.ResourceSpec) {
	for _, document := range []*apiextensionsv1.JSON{spec.Properties, spec.Overrides, spec.Parameters} {
		r.document(document)
	}
	// An inline template is CloudFormation's text, where $(...) means nothing.
	if text := strings.TrimSpace(spec.Template); strings.HasPrefix(text, "$(") {
		if parts, _ := reference.Parse(text); len(parts) == 1 {
			spec.Template = rewrite(text, r.name)
		}
	}
	for _, target := range []*v1alpha1.Target{&spec.Outputs.ConfigMap.Target, spec.Outputs.Secret} {
		if target != nil {
			for key, text := range target.Data {
				target.Data[key] = rewrite(text, r.name)
			}
		}
	}
	for i, grant := range spec.Grants {
		spec.Grants[i].ARN = rewrite(grant.ARN, r.name)
	}
	for i, source := range spec.AllowFrom {
		spec.AllowFrom[i].ARN = rewrite(source.ARN, r.name)
	}
}

func (r *renamer) document(document *apiextensionsv1.JSON) {
	if document == nil {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(document.Raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) == nil {
		document.Raw, _ = json.Marshal(r.value(value)) // What has been decoded can be encoded.
	}
}

func (r *renamer) value(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = r.value(item)
		}
	case []any:
		for i, item := range value {
			value[i] = r.value(item)
		}
	case string:
		return rewrite(value, r.name)
	}
	return value
}

func (r *renamer) fields(spec *v1alpha1.ResourceSpec) {
	rename := func(namespace, kind string, name *string) {
		if namespace == "" && *name != "" {
			*name = r.affixed(kind, *name)
		}
	}
	for i, named := range spec.DependsOn {
		rename(named.Namespace, named.Kind, &spec.DependsOn[i].Name)
	}
	for i, grant := range spec.Grants {
		rename(grant.Namespace, grant.Kind, &spec.Grants[i].Name)
	}
	for i, source := range spec.AllowFrom {
		rename(source.Namespace, source.Kind, &spec.AllowFrom[i].Name)
	}
	if spec.AssumedBy != nil {
		rename("", ServiceAccount, &spec.AssumedBy.ServiceAccount)
	}
	rename("", ConfigMap, &spec.Outputs.ConfigMap.Name)
	if spec.Outputs.Secret != nil {
		rename("", Secret, &spec.Outputs.Secret.Name)
	}
	if spec.Outputs.Service != nil {
		rename("", Service, &spec.Outputs.Service.Name)
	}
}

func (r *renamer) affixed(kind, name string) string {
	if IsOutside(r.Kustomize, kind, name) {
		return name
	}
	return r.Prefix + name + r.Suffix
}

// name is the rule for a name in a reference.
func (r *renamer) name(kind, name string) string {
	field, generated := Generated(r.Kustomize, kind)
	if len(generated) == 0 || IsOutside(r.Kustomize, kind, name) {
		return r.affixed(kind, name)
	}
	key := [2]string{kind, name}
	if known, seen := r.data[key]; seen {
		return known
	}
	if len(r.data) == limits.Referents {
		r.refuse("spec", "it names more than %d different ConfigMaps and Secrets: split it between objects", limits.Referents)
		return name
	}
	found := ""
	for _, entry := range generated {
		if !r.cameFrom(entry, name) && !r.cameFrom(WithoutHash(entry), name) {
			continue
		}
		if found != "" && found != entry {
			r.refuse(field, "both %q and %q could be the %s %s; rename one of them", found, entry, kind, name)
		}
		found = entry
	}
	if found == "" {
		found = r.affixed(kind, name)
	}
	r.data[key] = found
	return found
}

// cameFrom reports whether Kustomize could have made one name of another. What an overlay generates has that overlay's prefix
// and suffix, and not those of the bases below it: the outer part of the object's own.
func (r *renamer) cameFrom(renamed, written string) bool {
	for at := 0; at <= len(renamed) && strings.HasPrefix(r.Prefix, renamed[:at]); at++ {
		if rest, found := strings.CutPrefix(renamed[at:], written); found && strings.HasSuffix(r.Suffix, rest) {
			return true
		}
	}
	return false
}

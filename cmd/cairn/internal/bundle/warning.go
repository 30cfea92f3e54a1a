package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Warning is about something that can be applied, but that AWS would refuse or that will not do what was meant.
type Warning struct {
	// File and Line are not set for a live object that the input only affects.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Object  string `json:"object"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// String has the form of an error about the input.
func (w Warning) String() string { return fault{w.File, w.Line, w.Object, w.Field, w.Message}.Error() }

// Warnings lists them in the order of the files. Call it once the objects have been judged.
func (b *Bundle) Warnings() []Warning {
	b.wholeChecked.Do(func() {
		workloads := b.workloads()
		b.warnOfRenames(workloads)
		b.warnOfEarlyPods(workloads)
	})
	all := slices.Clone(b.warnings)
	// Checking a template takes a while, and a refusal must be quick.
	if len(b.faults) == 0 {
		for _, blueprint := range b.Blueprints() {
			for _, w := range blueprint.Warnings() {
				all = append(all, warningAt(blueprint.document, w, blueprint.document, fieldTemplate))
			}
		}
	}
	slices.SortStableFunc(all, func(x, y Warning) int { return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line)) })
	return all
}

func (b *Bundle) warn(d manifest.Document, field, message string) Warning {
	f := faultAt(d, field, message)
	b.warnings = append(b.warnings, Warning{f.file, f.line, f.object, f.field, f.message})
	return b.warnings[len(b.warnings)-1]
}

// warningAt places a warning about an object. If it has a template in the input, that is in a field of the holder.
func warningAt(d manifest.Document, w templates.Warning, holder manifest.Document, field string) Warning {
	f := faultAt(d, w.Field, w.Message)
	if w.Line > 0 {
		if line, ok := holder.LineIn(field, w.Line); ok {
			f.file, f.line = holder.File, line
		} else {
			f.message += fmt.Sprintf(" (line %d of the template)", w.Line)
		}
	}
	return Warning{f.file, f.line, f.object, f.field, f.message}
}

// warnOf records the warnings of an object of the input.
func (b *Bundle) warnOf(o *Object, deployment *templates.Deployment, world resolve.World) {
	holder, field := o.document, fieldTemplate
	if blueprint := b.blueprints[o.Kind]; blueprint != nil {
		holder = blueprint.document
	} else if ref, inConfigMap := templates.TemplateSource(o.Resource); inConfigMap {
		holder, field = b.seen[identityOf(o.Namespace, "ConfigMap", ref.Name)], "data."+ref.Key
	}
	for _, w := range slices.Concat(b.ownWarnings(o.Resource, deployment), resolve.GrantWarnings(world, o.Resource)) {
		o.Warnings = append(o.Warnings, warningAt(o.document, w, holder, field))
	}
	b.warnings = append(b.warnings, o.Warnings...)
}

// WarnOfEffect records the warnings that the input brings to a live object outside it. before may be nil.
func (b *Bundle) WarnOfEffect(object *v1alpha1.Resource, before, after *templates.Deployment) {
	if after == nil {
		return
	}
	now := b.ownWarnings(object, after)
	if len(now) > 0 && before != nil {
		now = templates.NewWarnings(b.ownWarnings(object, before), now)
	}
	for _, w := range now {
		b.warnings = append(b.warnings, Warning{Object: resolve.IDOf(object).String() + " (not in the file)", Field: w.Field, Message: w.Message})
	}
}

// ownWarnings leaves out what an instance's Blueprint reports, if that is in the input.
func (b *Bundle) ownWarnings(object *v1alpha1.Resource, deployment *templates.Deployment) []templates.Warning {
	warnings := deployment.Warnings(resolve.IgnoredWarnings(b.world, object), func(ref reference.Reference) (string, bool) {
		value, known := b.secrets[object.Namespace+"/"+ref.Name][ref.Key]
		return value, known && len(value) <= limits.ParameterBytes
	})
	blueprint := b.blueprints[object.Kind]
	if blueprint == nil {
		return warnings
	}
	return slices.DeleteFunc(warnings, func(w templates.Warning) bool {
		return slices.ContainsFunc(blueprint.Warnings(), func(own templates.Warning) bool {
			return own.Field == w.Field && strings.HasSuffix(own.Message, w.Message)
		})
	})
}

// addSecret keeps a Secret's values for warnings alone. What is kept in Git is often not what the cluster gets, so they
// refuse nothing and enter no plan. A Secret that cannot be read, or that SOPS has encrypted, is passed over.
func (b *Bundle) addSecret(d manifest.Document) {
	var secret struct {
		Data       map[string][]byte `json:"data"`
		StringData map[string]string `json:"stringData"`
		SOPS       json.RawMessage   `json:"sops"`
	}
	if json.Unmarshal(d.JSON, &secret) != nil || secret.SOPS != nil {
		return
	}
	values := map[string]string{}
	for key, value := range secret.Data {
		values[key] = string(value)
	}
	maps.Copy(values, secret.StringData)
	b.secrets[cmp.Or(d.Namespace, b.DefaultNamespace)+"/"+d.Name] = values
}

package publication

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// WithDefaults returns an instance's outputs laid over its Blueprint's, which have passed CheckDefaults.
func WithDefaults(s *scope.Scope, defaults v1alpha1.Outputs) v1alpha1.Outputs {
	defaults = filler{s, &problem.List{}}.outputs(defaults)
	own := s.Object.Spec.Outputs
	if isBlank(own.ConfigMap.Target) {
		own.ConfigMap.Disabled = own.ConfigMap.Disabled || defaults.ConfigMap.Disabled
	}
	own.ConfigMap.Target = mergeTargets(defaults.ConfigMap.Target, own.ConfigMap.Target)
	if defaults.Secret != nil {
		own.Secret = new(mergeTargets(*defaults.Secret, *cmp.Or(own.Secret, &v1alpha1.Target{})))
	}
	if defaults.Service != nil && (own.Service == nil || own.Service.Name == "") {
		own.Service = defaults.Service
	}
	return own
}

func isBlank(t v1alpha1.Target) bool {
	return t.Name == "" && len(t.Data)+len(t.Labels)+len(t.Annotations) == 0
}

func mergeTargets(defaults, own v1alpha1.Target) v1alpha1.Target {
	merge := func(under, over map[string]string) map[string]string {
		if len(under) == 0 {
			return over
		}
		merged := maps.Clone(under)
		maps.Copy(merged, over)
		return merged
	}
	return v1alpha1.Target{
		Name: cmp.Or(own.Name, defaults.Name), Data: merge(defaults.Data, own.Data),
		Labels: merge(defaults.Labels, own.Labels), Annotations: merge(defaults.Annotations, own.Annotations),
	}
}

// filler writes one instance's name, namespace and cluster into the names, labels and annotations of default targets.
type filler struct {
	*scope.Scope
	problems *problem.List
}

func (f filler) outputs(o v1alpha1.Outputs) v1alpha1.Outputs {
	o.ConfigMap.Target = f.target(o.ConfigMap.Target, fieldConfigMap)
	if o.Secret != nil {
		o.Secret = new(f.target(*o.Secret, fieldSecret))
	}
	if o.Service != nil {
		o.Service = &v1alpha1.ServiceTarget{Name: f.targetName(o.Service.Name, fieldService+".name")}
	}
	return o
}

func (f filler) target(t v1alpha1.Target, field string) v1alpha1.Target {
	each := func(written map[string]string, field string) map[string]string {
		filled := maps.Clone(written)
		for _, key := range expr.SortedKeys(written) {
			filled[key] = f.text(written[key], problem.ChildField(field, key))
		}
		return filled
	}
	t.Name = f.targetName(t.Name, field+".name")
	t.Labels, t.Annotations = each(t.Labels, field+".labels"), each(t.Annotations, field+".annotations")
	return t
}

func (f filler) name(text, field string) string {
	if parts, err := reference.Parse(text); text != "" && err == nil && !slices.ContainsFunc(parts, reference.Part.IsObjectName) {
		f.problems.Refuse(field, "two instances in a namespace would share it; put $(cairn:name) in it, as in $(cairn:name)-db")
	}
	return f.text(text, field)
}

// targetName follows Kustomize. A name that the template also spells must not, or the two would differ.
func (f filler) targetName(text, field string) string {
	if name := f.name(text, field); name == "" || f.Object.Spec.Kustomize == nil {
		return name
	}
	return kustomize.Derive(f.Object, func(name string) string { return f.text(strings.ReplaceAll(text, "$(cairn:name)", name), field) })
}

func (f filler) text(text, field string) string {
	parts, err := reference.Parse(text)
	if err != nil {
		f.problems.Refuse(field, "%v", err)
	}
	for _, part := range parts {
		if part.Ref != nil && part.Ref.Source != reference.Cairn {
			f.problems.Refuse(field, "%s works only under data; here, use $(cairn:name), $(cairn:namespace) or $(cairn:cluster)", part.Ref)
		}
	}
	// The checks on targets refuse any text that comes near this limit.
	filled, _ := f.Fill(parts, scope.Place{}, limits.ExpandedBytes, func(reference.Reference) (string, error) {
		return "", errors.ErrUnsupported
	})
	return filled
}

// CheckDefaults builds a Blueprint's targets for a stand-in, so that a fault shows once and not on each instance. It
// changes the draft's object.
func CheckDefaults(t *draft.Template, defaults v1alpha1.Outputs, secretOutputs []string, problems *problem.List) {
	if len(defaults.Extra) > 0 {
		problems.Refuse("spec.outputs.extra", "an instance publishes all of its template's outputs; remove it")
	}
	wanted := filler{t.Scope, problems}.outputs(defaults)
	if problems.Any() {
		return
	}
	// An instance may turn the ConfigMap on.
	wanted.ConfigMap.Disabled = false
	t.Object.Spec.Outputs = wanted
	if p := Build(t, secretOutputs, problems); len(p.documents) > 0 {
		checkLoginKeys(t, p, problems)
	}
}

// checkLoginKeys is for a secret that a database manages. The keys of any other are not known until it is read.
func checkLoginKeys(t *draft.Template, p Publication, problems *problem.List) {
	if !strings.Contains(expr.PlainName(t.Outputs[p.documents[0].output]), ".MasterUserSecret.") {
		return
	}
	known := append(t.OutputKeys(), "username", "usernameEscaped", "password", "passwordEscaped", "value", "valueEscaped")
	for _, key := range expr.SortedKeys(p.Secret.data) {
		for _, part := range p.Secret.data[key] {
			if ref := part.Ref; ref != nil && ref.Source == reference.Self && !slices.Contains(known, ref.Key) {
				problems.Refuse(fieldSecret+".data."+key, "%s is no output of the template, and a database's secret has only "+
					"username and password%s", ref, problem.Suggestion(ref.Key, known))
			}
		}
	}
}

// BlueprintServiceAccount returns the one that a Blueprint's spec.serviceAccount names for an instance, or nil.
func BlueprintServiceAccount(t *draft.Template, written, field string, problems *problem.List) *ServiceAccount {
	if written == "" {
		return nil
	}
	before := len(*problems)
	name := filler{t.Scope, problems}.name(written, field)
	if len(*problems) == before {
		builder{Template: t, problems: problems}.refuseAll(field, validation.IsDNS1123Subdomain(name))
	}
	return &ServiceAccount{Name: name}
}

package publication

import (
	"cmp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/kustomize"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

const (
	fieldConfigMap = "spec.outputs.configMap"
	fieldSecret    = "spec.outputs.secret"
	fieldService   = "spec.outputs.service"
)

type builder struct {
	*draft.Template
	problems *problem.List
	// found is set for an observed object whose resource has been read.
	found *URL
}

// Build checks spec.outputs and returns the targets that it asks for. secretOutputs are a Blueprint's. The Secret may
// add outputs and companions to the template.
func Build(t *draft.Template, secretOutputs []string, problems *problem.List) Publication {
	return builder{Template: t, problems: problems}.build(secretOutputs)
}

func (b builder) build(secretOutputs []string) Publication {
	wanted := b.Object.Spec.Outputs
	p := Publication{scope: b.Scope}
	if wanted.Secret != nil {
		p.Secret = b.target(*wanted.Secret, fieldSecret)
		if b.Object.Spec.Observe != nil {
			b.addObservedSecret(&p)
		} else {
			b.addSecretDefaults(&p, secretOutputs)
		}
		b.addData(&p, p.Secret, wanted.Secret.Data, fieldSecret)
	}
	if !wanted.ConfigMap.Disabled {
		p.ConfigMap = b.target(wanted.ConfigMap.Target, fieldConfigMap)
		b.addData(&p, p.ConfigMap, wanted.ConfigMap.Data, fieldConfigMap)
	}
	if wanted.Service != nil {
		p.Service = b.service(wanted.Service.Name)
	}
	return p
}

// FromStatus is Build for a draft that has problems of its own. It goes by the outputs in the object's status.
func FromStatus(t *draft.Template) (p Publication, usable bool) {
	t.Outputs = map[string]any{}
	for key, value := range t.Object.Status.Outputs {
		t.Outputs[key] = value
	}
	problems := &problem.List{}
	p = Build(t, nil, problems)
	for _, ref := range p.storedLogin() {
		t.CheckPrefix(ref.Name, fieldSecret, problems)
	}
	return p, !problems.Any()
}

func (b builder) target(spec v1alpha1.Target, field string) *Target {
	name := cmp.Or(spec.Name, kustomize.TargetName(b.Object, validation.DNS1123SubdomainMaxLength))
	if spec.Name != "" {
		b.refuseAll(field+".name", validation.IsDNS1123Subdomain(name))
	}
	faults := metavalidation.ValidateLabels(spec.Labels, fieldpath.NewPath(field, "labels"))
	faults = append(faults, apivalidation.ValidateAnnotations(spec.Annotations, fieldpath.NewPath(field, "annotations"))...)
	for _, fault := range faults {
		b.problems.Refuse(fault.Field, "%s", fault.ErrorBody())
	}
	b.refuseReserved(field, name, spec.Labels, spec.Annotations)
	return &Target{Name: name, Labels: spec.Labels, Annotations: spec.Annotations, data: map[string][]reference.Part{}}
}

func (b builder) refuseAll(field string, messages []string) {
	if len(messages) > 0 {
		b.problems.Refuse(field, "%s", strings.Join(messages, "; "))
	}
}

func (b builder) addData(p *Publication, target *Target, data map[string]string, field string) {
	for _, key := range expr.SortedKeys(data) {
		keyField := field + ".data." + key
		b.refuseAll(keyField, validation.IsConfigMapKey(key))
		parts, err := reference.Parse(data[key])
		if err != nil {
			b.problems.Refuse(keyField, "%v", err)
		}
		for _, part := range parts {
			if part.Ref != nil {
				b.checkPublished(p, *part.Ref, keyField, target == p.Secret)
			}
		}
		target.data[key] = parts
	}
}

func (b builder) checkPublished(p *Publication, ref reference.Reference, field string, inSecret bool) {
	_, isSecretField := p.fields[ref.Key]
	switch {
	case ref.Split:
		b.problems.Refuse(field, "%s must be a whole item in a list of properties", ref)
	case ref.Source == reference.Secret:
		b.problems.Refuse(field, "%s would echo a secret input; have the pod read that Secret itself", ref)
	case !inSecret && (ref.Dynamic() || ref.Source == reference.Self && isSecretField):
		b.problems.Refuse(field, "%s may be secret and cannot go in a ConfigMap; put it in %s.data", ref, fieldSecret)
	case ref.Dynamic():
		b.CheckPrefix(ref.Name, field, b.problems)
	case ref.Source == reference.Self && !b.mayHaveAnyOutput():
		known := append(b.OutputKeys(), outputs.FromService(b.Template)...)
		if inSecret {
			known = append(known, expr.SortedKeys(p.fields)...)
		}
		if !slices.Contains(known, ref.Key) && (!inSecret || len(p.documents) == 0) {
			advice := ""
			if inSecret && b.Main == nil && b.Object.Kind != v1alpha1.KindStack && b.Object.Spec.Observe == nil {
				advice = ". For the keys of a secret, the Blueprint must list the output that has its ARN in spec.secretOutputs"
			}
			b.problems.Refuse(field, "this object %s%s", outputs.Missing(b.Object.Kind, ref.Key, known), advice)
		}
	case ref.IsPlain():
		p.Needs = append(p.Needs, scope.Need{Reference: ref, Field: field})
	}
}

func (b builder) service(name string) *Service {
	hosts := []string{"endpointAddress", "host"}
	ports := []string{"endpointPort", "port"}
	if b.Main != nil {
		hosts = slices.Concat(b.Facts().Hosts, hosts)
	}
	first := func(keys []string) string {
		for _, key := range keys {
			if b.Outputs[key] != nil {
				return key
			}
		}
		return ""
	}
	fallback := strings.ReplaceAll(kustomize.TargetName(b.Object, validation.DNS1035LabelMaxLength), ".", "-")
	service := &Service{Name: cmp.Or(name, fallback), Host: first(hosts), Port: first(ports)}
	if service.Host == "" && !b.mayHaveAnyOutput() {
		b.problems.Refuse(fieldService, "this %s has no endpoint: it has none of the outputs %s", b.Object.Kind, strings.Join(hosts, ", "))
	}
	b.refuseAll(fieldService+".name", validation.IsDNS1035Label(service.Name))
	b.refuseReserved(fieldService, service.Name, nil, nil)
	return service
}

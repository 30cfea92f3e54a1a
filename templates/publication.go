package templates

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

const (
	fieldConfigMap = "spec.outputs.configMap"
	fieldSecret    = "spec.outputs.secret"
	fieldService   = "spec.outputs.service"
)

// Publication is what an object writes to its namespace. A target that is not wanted is nil.
type Publication struct {
	ConfigMap, Secret *Target
	Service           *Service
	ServiceAccount    *ServiceAccount
	// Needs are the values from other objects and ConfigMaps that the targets hold. The stack does not wait for them.
	Needs []Need

	// fields are the secret values that $(self/...) may name in the Secret.
	fields map[string]secretField
	// documents are the secrets that are published whole and, if they are JSON objects, key by key.
	documents []secretDocument
	plan      *builder
}

// Target is a ConfigMap or a Secret.
type Target struct {
	Name                string
	Labels, Annotations map[string]string
	data                map[string][]reference.Part
}

// Service is an ExternalName Service. Host and Port are keys of outputs; Port may be empty.
type Service struct{ Name, Host, Port string }

// ServiceAccount is the one that may assume a role.
type ServiceAccount struct {
	Name string
	// RoleAnnotation, if set, is the annotation that takes the role's ARN.
	RoleAnnotation string
	// Annotations are any others.
	Annotations map[string]string
}

func (b *builder) publication() Publication {
	outputs := b.object.Spec.Outputs
	p := Publication{ServiceAccount: b.serviceAccount, plan: b}
	if outputs.Secret != nil {
		p.Secret = b.target(*outputs.Secret, fieldSecret)
		b.addSecretDefaults(&p)
		b.addData(&p, p.Secret, outputs.Secret.Data, fieldSecret)
	}
	if !outputs.ConfigMap.Disabled {
		p.ConfigMap = b.target(outputs.ConfigMap.Target, fieldConfigMap)
		b.addData(&p, p.ConfigMap, outputs.ConfigMap.Data, fieldConfigMap)
	}
	if outputs.Service != nil {
		p.Service = b.service(outputs.Service.Name)
	}
	return p
}

// LastPublication returns the targets that can still be built for an object that does not render, so that its last
// outputs stay published. It gives up the Secret first, and then the Service.
func LastPublication(in Input) (Publication, bool) {
	in.Object = in.Object.DeepCopy()
	outputs := &in.Object.Spec.Outputs
	// Without an Account no prefix would be checked, and a Blueprint's secrets are known only from its template.
	if _, inCatalog := catalog.Find(in.Object.Kind); !inCatalog || in.Account == nil {
		outputs.Secret = nil
	}
	for {
		p, usable := publicationFromStatus(in)
		switch {
		case usable:
			return p, true
		case outputs.Secret != nil:
			outputs.Secret = nil
		case outputs.Service != nil:
			outputs.Service = nil
		default:
			return Publication{}, false
		}
	}
}

func publicationFromStatus(in Input) (Publication, bool) {
	b := newBuilder(in)
	if _, inCatalog := catalog.Find(in.Object.Kind); inCatalog {
		b.buildCatalogKind()
	}
	b.Problems, b.outputs = nil, map[string]any{}
	for key, value := range in.Object.Status.Outputs {
		b.outputs[key] = value
	}
	p := b.publication()
	for _, ref := range p.storedLogin() {
		b.checkPrefix(ref.Name, fieldSecret)
	}
	return p, len(b.Problems) == 0
}

func (b *builder) target(spec v1alpha1.Target, field string) *Target {
	name := cmp.Or(spec.Name, stored.TargetName(b.object.Name, b.object.Kind, validation.DNS1123SubdomainMaxLength))
	if spec.Name != "" {
		b.refuseAll(field+".name", validation.IsDNS1123Subdomain(name))
	}
	faults := metavalidation.ValidateLabels(spec.Labels, fieldpath.NewPath(field, "labels"))
	faults = append(faults, apivalidation.ValidateAnnotations(spec.Annotations, fieldpath.NewPath(field, "annotations"))...)
	for _, fault := range faults {
		b.refuse(fault.Field, "%s", fault.ErrorBody())
	}
	return &Target{Name: name, Labels: spec.Labels, Annotations: spec.Annotations, data: map[string][]reference.Part{}}
}

func (b *builder) refuseAll(field string, messages []string) {
	if len(messages) > 0 {
		b.refuse(field, "%s", strings.Join(messages, "; "))
	}
}

func (b *builder) addData(p *Publication, target *Target, data map[string]string, field string) {
	for _, key := range sortedKeys(data) {
		keyField := field + ".data." + key
		b.refuseAll(keyField, validation.IsConfigMapKey(key))
		parts, err := reference.Parse(data[key])
		if err != nil {
			b.refuse(keyField, "%v", err)
		}
		for _, part := range parts {
			if part.Ref != nil {
				b.checkPublished(p, *part.Ref, keyField, target == p.Secret)
			}
		}
		target.data[key] = parts
	}
}

func (b *builder) checkPublished(p *Publication, ref reference.Reference, field string, inSecret bool) {
	_, isSecretField := p.fields[ref.Key]
	switch {
	case ref.Split:
		b.refuse(field, "%s must be a whole item in a list of properties", ref)
	case ref.Source == reference.Secret:
		b.refuse(field, "%s would echo a secret input; have the pod read that Secret itself", ref)
	case !inSecret && (ref.Dynamic() || ref.Source == reference.Self && isSecretField):
		b.refuse(field, "%s may be secret and cannot go in a ConfigMap; put it in %s.data", ref, fieldSecret)
	case ref.Dynamic():
		b.checkPrefix(ref.Name, field)
	case ref.Source == reference.Self:
		known := b.outputKeys()
		if inSecret {
			known = append(known, sortedKeys(p.fields)...)
		}
		if !slices.Contains(known, ref.Key) && (!inSecret || len(p.documents) == 0) {
			b.refuse(field, "this object %s", MissingOutput(b.object.Kind, ref.Key, known))
		}
	case ref.Source == reference.Object, ref.Source == reference.ConfigMap:
		p.Needs = append(p.Needs, Need{Reference: ref, Field: field})
	}
}

func (b *builder) service(name string) *Service {
	hosts, ports := []string{"endpointAddress", "host"}, []string{"endpointPort", "port"}
	if b.awsType != nil {
		e := extrasByType[b.awsType.Type]
		hosts, ports = append(slices.Clone(e.hosts), hosts...), append(slices.Clone(e.ports), ports...)
	}
	first := func(keys []string) string {
		for _, key := range keys {
			if b.outputs[key] != nil {
				return key
			}
		}
		return ""
	}
	fallback := strings.ReplaceAll(stored.TargetName(b.object.Name, b.object.Kind, validation.DNS1035LabelMaxLength), ".", "-")
	service := &Service{Name: cmp.Or(name, fallback), Host: first(hosts), Port: first(ports)}
	if service.Host == "" {
		b.refuse(fieldService, "this %s has no endpoint: it has none of the outputs %s", b.object.Kind, strings.Join(hosts, ", "))
	}
	b.refuseAll(fieldService+".name", validation.IsDNS1035Label(service.Name))
	return service
}

// Contents is what targets are filled from.
type Contents struct {
	Place Place
	// Outputs is status.outputs.
	Outputs map[string]string
	// Lookup returns the value of one of the Publication's Needs. Field is not set.
	Lookup func(Need) string
	// Read returns a whole value from SSM or Secrets Manager. Only the Secret calls it.
	Read func(reference.Reference) (string, error)
}

// ConfigMapData returns the ConfigMap's keys. It fails if the stack lacks an output that they name.
func (p Publication) ConfigMapData(c Contents) (map[string]string, error) {
	data := make(map[string]string, len(c.Outputs))
	for key, value := range c.Outputs {
		data[EnvName(key)] = value
	}
	own, err := p.fillData(p.ConfigMap, c, func(ref reference.Reference) (string, error) { return c.output(ref.Key) })
	maps.Copy(data, own)
	return data, err
}

func (c Contents) output(key string) (string, error) {
	value, found := c.Outputs[key]
	if !found {
		return "", Problems{{v1alpha1.ReasonInvalidSpec, "spec.outputs", "the stack has no output " + key + " in this configuration"}}
	}
	return value, nil
}

// fillData asks own for $(self/...) and for values in SSM and Secrets Manager.
func (p Publication) fillData(target *Target, c Contents, own func(reference.Reference) (string, error)) (map[string]string, error) {
	data := make(map[string]string, len(target.data))
	for _, key := range sortedKeys(target.data) {
		value, err := p.plan.fill(target.data[key], c.Place, func(ref reference.Reference) (string, error) {
			if ref.Source == reference.Self || ref.Dynamic() {
				return own(ref)
			}
			return c.Lookup(Need{Reference: ref}), nil
		})
		if err != nil {
			return nil, err
		}
		data[key] = value
	}
	return data, nil
}

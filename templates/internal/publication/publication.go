// Package publication decides which targets an object publishes, and fills them in.
package publication

import (
	"errors"
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Publication is what an object writes to its namespace. A target that is not wanted is nil.
type Publication struct {
	ConfigMap, Secret *Target
	Service           *Service
	ServiceAccount    *ServiceAccount
	// Needs are the values from other objects and ConfigMaps that the targets hold. The stack does not wait for them.
	Needs []scope.Need

	// fields are the secret values that $(self/...) may name in the Secret.
	fields map[string]secretField
	// documents are the secrets that are published whole and, if they are JSON objects, key by key.
	documents []secretDocument
	scope     *scope.Scope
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
	// NeverCreate leaves it to someone else to create the ServiceAccount.
	NeverCreate bool
	// Brokered is true if pods ask kube2iam or kiam for the role whenever they need it. Otherwise they get it on admission or never.
	Brokered bool
}

// ByAssociation is true under EKS Pod Identity.
func (s ServiceAccount) ByAssociation() bool { return !s.Brokered && s.RoleAnnotation == "" }

// Contents is what targets are filled from.
type Contents struct {
	Place scope.Place
	// Outputs is status.outputs.
	Outputs map[string]string
	// Lookup returns the value of one of the Publication's Needs. Field is not set.
	Lookup func(scope.Need) string
	// Read returns a whole value from SSM or Secrets Manager. Only the Secret calls it.
	Read func(reference.Reference) (string, error)
}

// ConfigMapData returns the ConfigMap's keys. It fails if the stack lacks an output that they name.
func (p Publication) ConfigMapData(c Contents) (map[string]string, error) {
	data := make(map[string]string, len(c.Outputs))
	// In order, since two outputs of an observed stack may give one key.
	for _, key := range expr.SortedKeys(c.Outputs) {
		if !stored.IsAccessOutput(key) {
			data[outputs.EnvName(key)] = c.Outputs[key]
		}
	}
	own, err := p.fillData(p.ConfigMap, c, func(ref reference.Reference) (string, error) { return c.output(ref.Key) })
	maps.Copy(data, own)
	return data, err
}

func (c Contents) output(key string) (string, error) {
	value, found := c.Outputs[key]
	if !found {
		return "", problem.Invalid("spec.outputs", "the stack has no output %s in this configuration", key)
	}
	return value, nil
}

// fillData asks own for $(self/...) and for values in SSM and Secrets Manager.
func (p Publication) fillData(target *Target, c Contents, own func(reference.Reference) (string, error)) (map[string]string, error) {
	data := make(map[string]string, len(target.data))
	room := limits.TargetBytes
	for _, key := range expr.SortedKeys(target.data) {
		value, err := p.scope.Fill(target.data[key], c.Place, room, func(ref reference.Reference) (string, error) {
			if ref.Source == reference.Self || ref.Dynamic() {
				return own(ref)
			}
			return c.Lookup(scope.Need{Reference: ref}), nil
		})
		if errors.Is(err, scope.ErrTooLong) {
			return nil, p.tooLarge(target, key)
		} else if err != nil {
			return nil, err
		}
		data[key] = value
		room -= len(value)
	}
	return data, nil
}

// CheckSize refuses a target that the values of its Needs alone make too large. A preview knows no other values.
func (p Publication) CheckSize(lookup func(scope.Need) string) error {
	for _, target := range []*Target{p.ConfigMap, p.Secret} {
		if target == nil {
			continue
		}
		if _, err := p.fillData(target, Contents{Lookup: lookup}, func(reference.Reference) (string, error) { return "", nil }); err != nil {
			return err
		}
	}
	return nil
}

func (p Publication) tooLarge(target *Target, key string) error {
	field := fieldConfigMap
	if target == p.Secret {
		field = fieldSecret
	}
	return problem.Invalid(problem.ChildField(field+".data", key),
		"with its references filled in, the data passes Kubernetes' limit of 1 MiB: publish less, or have the pod read the source")
}

// Uses reports whether a target is built from one of the object's own outputs, beyond listing it in the ConfigMap.
func (p Publication) Uses(output string) bool {
	if p.Service != nil && (p.Service.Host == output || p.Service.Port == output) {
		return true
	}
	names := func(part reference.Part) bool {
		return part.Ref != nil && part.Ref.Source == reference.Self && (part.Ref.Key == output || p.fields[part.Ref.Key].output == output)
	}
	for _, target := range []*Target{p.ConfigMap, p.Secret} {
		if target == nil {
			continue
		}
		for _, parts := range target.data {
			if slices.ContainsFunc(parts, names) {
				return true
			}
		}
	}
	return false
}

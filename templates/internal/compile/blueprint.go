package compile

import (
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/access"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/publication"
	"github.com/cairn-operator/cairn/templates/internal/raw"
)

// ParseBlueprint checks a Blueprint's spec. A refusal is of type Problems.
func ParseBlueprint(spec v1alpha1.BlueprintSpec) (*raw.Blueprint, error) {
	blueprint, err := raw.ParseBlueprint(spec)
	if err != nil {
		return nil, err
	}
	// The shortest names, so that only what no instance could publish is refused. Messages say "this instance".
	t := raw.DraftOf(blueprint)
	t.Cluster, t.Object.Kind, t.Object.Namespace, t.Object.Name = "a", "instance", "a", "a"
	problems := &problem.List{}
	access.Offer(t, spec.Access, problems)
	raw.SetOffered(blueprint, access.Offered(t, false))
	publication.BlueprintServiceAccount(t, spec.ServiceAccount, "spec.serviceAccount", problems)
	if publication.CheckDefaults(t, spec.Outputs, spec.SecretOutputs, problems); problems.Any() {
		return nil, problems.Err()
	}
	return blueprint, nil
}

// WithOutputs returns an instance with its Blueprint's outputs under its own, and any other object as it is. From there
// on they are the instance's, so every guard holds for them.
func WithOutputs(in Input) *v1alpha1.Resource {
	if in.Blueprint == nil {
		return in.Object
	}
	merged := *in.Object
	merged.Spec.Outputs = publication.WithDefaults(Scope(in), raw.DefaultOutputs(in.Blueprint))
	return &merged
}

// Offered returns the outputs that an instance has for grants, and nil for any other object.
func (c *Compiled) Offered() map[string]string {
	if !c.isInstance {
		return nil
	}
	return access.Offered(c.Draft, true)
}

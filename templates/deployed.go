package templates

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// CapabilitiesOf returns the acknowledgements that a deployed template needs to be sent again.
func CapabilitiesOf(template string) []string {
	document, _ := decodeObject([]byte(template)) // CloudFormation refuses what cannot be read here.
	b := &builder{document: document, resources: map[string]*resource{}}
	for logicalID, r := range asMap(document["Resources"]) {
		awsType, _ := dig(r, "Type").(string)
		b.resources[logicalID] = &resource{Type: awsType, Properties: asMap(dig(r, "Properties"))}
	}
	return b.capabilities()
}

// RevisionOf returns the revision that ParseBlueprint would give, without parsing.
func RevisionOf(spec v1alpha1.BlueprintSpec) string {
	return stored.RevisionID(spec)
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

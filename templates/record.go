package templates

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
)

// The fingerprints of a stack that is part way through an adoption.
const (
	FingerprintPlaceholder = stored.FingerprintPlaceholder
	FingerprintImported    = stored.FingerprintImported
)

// Record is what a stack's parameters say about its deployment.
type Record = stored.Record

// ReadRecord reads a stack's parameters.
func ReadRecord(parameters map[string]string) Record { return stored.ReadRecord(parameters) }

// freezeIdentity digests the part of the template that the fingerprint covers.
func (b *builder) freezeIdentity() error {
	identity := map[string]any{"resources": b.writtenResources(), "conditions": b.resourceConditions(), "requested": sortedSet(b.requested)}
	if b.document != nil {
		identity["document"] = b.document
	}
	text, err := compact(identity)
	b.identity = stored.TemplateDigest(text, b.object.Spec.DeletionPolicy)
	return err
}

// resourceConditions leaves out the conditions that only outputs use, since a later release may add such an output.
func (b *builder) resourceConditions() map[string]any {
	used := map[string]any{}
	if len(b.conditions) == 0 {
		return used
	}
	note := func(value any) {
		if name, _ := value.(string); b.conditions[name] != nil {
			used[name] = b.conditions[name]
		}
	}
	for _, r := range b.resources {
		note(r.attributes["Condition"])
		walk(r.Properties, func(value any) {
			if arguments, _ := dig(value, "Fn::If").([]any); len(arguments) > 0 {
				note(arguments[0])
			}
		})
	}
	return used
}

func sortedSet(values []string) []string {
	set := append([]string{}, values...)
	slices.Sort(set)
	return slices.Compact(set)
}

// stampResource uses Cairn's parameters in a resource's Metadata. CloudFormation ignores some differences, such as one
// in outputs or policies alone, but never one there.
func (b *builder) stampResource() {
	stamp := map[string]any{}
	for _, name := range stored.RecordParameters() {
		stamp[strings.TrimPrefix(name, stored.MetadataKey)] = refTo(name)
	}
	for _, r := range b.stampedResources() {
		metadata := map[string]any{}
		maps.Copy(metadata, asMap(r.attributes["Metadata"]))
		metadata[stored.MetadataKey] = stamp
		r.setAttribute("Metadata", metadata)
	}
}

// stampedResources returns one resource that always exists and can be updated, or else all of them.
func (b *builder) stampedResources() []*resource {
	if b.main != nil {
		return []*resource{b.main}
	}
	var all []*resource
	for _, logicalID := range sortedKeys(b.resources) {
		r := b.resources[logicalID]
		if r.attributes["Condition"] == nil && !strings.HasPrefix(r.Type, "AWS::CloudFormation::WaitCondition") {
			return []*resource{r}
		}
		all = append(all, r)
	}
	return all
}

func (b *builder) templateMetadata() map[string]any {
	return map[string]any{stored.MetadataGoverned: append([]string{}, b.governed...)}
}

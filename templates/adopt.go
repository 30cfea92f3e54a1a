package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation"
	cfnresources "github.com/awslabs/goformation/v7/cloudformation/cloudformation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
)

const fieldIdentifier = "spec.adopt.identifier"

// adoptedIdentifier checks adopt.identifier and returns it under AWS's names. Either spelling of a key is accepted.
func (b *builder) adoptedIdentifier() map[string]string {
	adopt := b.object.Spec.Adopt
	if adopt == nil || len(adopt.Identifier) == 0 {
		return nil
	}
	if b.awsType == nil || len(b.awsType.PrimaryIdentifier) == 0 {
		b.refuse(fieldIdentifier, "a %s cannot be imported: only a kind from the catalog with a primary identifier can", b.object.Kind)
		return nil
	}
	identifier := map[string]string{}
	var keys []string
	for _, name := range b.awsType.PrimaryIdentifier {
		keys = append(keys, catalog.LowerCamel(name))
		for key, value := range adopt.Identifier {
			if strings.EqualFold(key, name) && value != "" && !hasResolve(value) {
				identifier[name] = value
			}
		}
	}
	if len(identifier) != len(keys) || len(adopt.Identifier) != len(keys) {
		b.refuse(fieldIdentifier, "a %s is identified by exactly: %s", b.object.Kind, strings.Join(keys, ", "))
	}
	return identifier
}

// Identifier returns the resource that spec.adopt.identifier names, under AWS's names, or nil.
func (r *Rendered) Identifier() map[string]string { return r.plan.identifier }

// MainType returns the AWS type of a catalog kind, and "" for a Blueprint's instance or a Stack.
func (r *Rendered) MainType() string {
	if r.plan.main == nil {
		return ""
	}
	return r.plan.main.Type
}

// IdentifierOf turns the main resource's physical ID into what an import asks for, or nil if that cannot be done.
func (r *Rendered) IdentifierOf(physicalID string) map[string]string {
	t := r.plan.awsType
	values := strings.Split(physicalID, "|")
	if t == nil || physicalID == "" || len(values) != len(t.PrimaryIdentifier) || len(t.RefIdentifier) > 0 && !slices.Equal(t.RefIdentifier, t.PrimaryIdentifier) {
		return nil
	}
	identifier := map[string]string{}
	for i, name := range t.PrimaryIdentifier {
		identifier[name] = values[i]
	}
	return identifier
}

// CheckImport refuses a spec that names another resource than the one being imported. CloudFormation does not compare
// the two, and would believe the spec from then on.
func (d *Deployment) CheckImport(identifier map[string]string) error {
	var problems Problems
	for _, name := range sortedKeys(identifier) {
		if value, literal := scalarText(d.state.resources[MainResource].properties[name]); literal && !d.isUnknown(value) && value != identifier[name] {
			problems.refuse(d.plan.fieldOf(MainResource, name), "names another resource than %s, which is being adopted; make the two equal", identifier[name])
		}
	}
	return problems.err()
}

// Placeholder returns a stack that holds nothing. It carries the tags and the role, which an import may not add.
func (d *Deployment) Placeholder() (Deployed, error) {
	template := cloudformation.Template{
		AWSTemplateFormatVersion: "2010-09-09",
		Parameters:               cloudformation.Parameters{},
		Resources:                cloudformation.Resources{stored.PlaceholderResource: placeholder()},
	}
	for _, name := range stored.RecordParameters() {
		template.Parameters[name] = d.plan.declared[name]
	}
	record := Record{Fingerprint: FingerprintPlaceholder, ReplaceFingerprint: FingerprintPlaceholder, DeletionPolicy: v1alpha1.DeletionDelete}
	body, err := encode(template)
	return Deployed{body, stored.WriteRecord(record), d.Tags}, err
}

func placeholder() writtenResource {
	return writtenResource{"Type": new(cfnresources.WaitConditionHandle).AWSCloudFormationType()}
}

// Imported returns the placeholder with the main resource added. It is retained until the first update, so that no
// failure on the way can delete it.
func (d *Deployment) Imported() (Deployed, error) {
	document, err := decodeObject([]byte(d.Template))
	if err != nil {
		return Deployed{}, fmt.Errorf("reading the rendered template: %w", err)
	}
	main := asMap(dig(document, "Resources", MainResource))
	if d.plan.main == nil {
		return Deployed{}, fmt.Errorf("a %s cannot be imported: only a kind from the catalog can", d.plan.object.Kind)
	}
	main[attributeDeletion] = string(v1alpha1.DeletionRetain)
	delete(main, "DependsOn")
	document["Resources"] = map[string]any{MainResource: main, stored.PlaceholderResource: placeholder()}
	delete(document, "Outputs")
	record := d.Record
	record.Fingerprint, record.DeletionPolicy = FingerprintImported, v1alpha1.DeletionRetain
	parameters := maps.Clone(d.Parameters)
	maps.Copy(parameters, stored.WriteRecord(record))
	body, err := encode(document)
	return Deployed{body, parameters, d.Tags}, err
}

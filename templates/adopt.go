package templates

import (
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/adopt"
	"github.com/cairn-operator/cairn/templates/internal/compile"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/imported"
)

type (
	// Existing is a resource that is to be imported: its Identifier, and its Model or why it is Unread.
	Existing = imported.Existing
	// Finding is how a deployment stands to such a resource: the Change that a plan lists, and whether the import Waits for that.
	Finding = imported.Finding
)

// CheckExisting compares all that a catalog kind's deployment would send with a resource that is to be imported.
func (d *Deployment) CheckExisting(existing Existing) (*Finding, error) {
	spec := d.compiled.Spec(d.bound)
	if existing.Unread == "" {
		return spec.Check(existing, d.Record), nil
	}
	creation, err := d.Compare(Deployed{Template: "{}"})
	if err != nil {
		return nil, err
	}
	var contents []v1alpha1.PropertyChange
	for _, change := range creation.Changes {
		if change.Resource == stored.MainResource {
			contents = change.Properties
		}
	}
	return spec.Unread(existing, contents), nil
}

// ImportedAsFound is Imported with the resource as it was found, so that the first update sends all that differs. It also returns
// the live secrets that it has in its parameters.
func (d *Deployment) ImportedAsFound(found *Finding) (stack Deployed, secrets []string, err error) {
	next, err := d.ForAdoption(found.Adoption)
	if err != nil {
		return stack, nil, err
	}
	record := next.Record
	if record.Adoption, record.Unconfirmed = found.Adoption, found.Unconfirmed; found.Differs {
		// No spec has this one, so the update is previewed.
		record.ReplaceFingerprint = stored.FingerprintImported
	}
	if stack, err = adopt.Imported(d.compiled.Draft.Scope, d.AsDeployed(), record); err != nil {
		return stack, nil, err
	}
	return found.AsLive(stack)
}

// ForAdoption returns the deployment for a stack that remembers an adoption, which may be nil. Its template then spells what
// would replace the resource as the import did, unless the spec says something else. The fingerprint is the same.
func (d *Deployment) ForAdoption(adoption *v1alpha1.Adoption) (*Deployment, error) {
	if adoption == nil || d.MainType() == "" {
		return d, nil
	}
	compiled, bound, err := d.compiled.WithAdoption(adoption, d.bound)
	if err != nil {
		return nil, err
	}
	return d.withRecordOf(compiled, bound), nil
}

// ForUnconfirmed returns the deployment for a stack that records these properties as unconfirmed. Its record keeps those that it
// does not change. The template and the fingerprint are the same.
func (d *Deployment) ForUnconfirmed(unconfirmed map[string]string) *Deployment {
	if len(unconfirmed) == 0 || d.MainType() == "" {
		return d
	}
	return d.withRecordOf(d.compiled, d.compiled.WithUnconfirmed(unconfirmed, d.bound))
}

func (d *Deployment) withRecordOf(compiled *compile.Compiled, bound *compile.Bound) *Deployment {
	other := d.with(compiled, bound)
	other.Record, other.Parameters = bound.Record, bound.Parameters
	return other
}

// RecallAdoption works out, from a stack's template and its live resource, the adoption that its import did not record.
func (d *Deployment) RecallAdoption(template string, model map[string]any) (*v1alpha1.Adoption, error) {
	document, err := expr.DecodeObject([]byte(template))
	if err != nil {
		return nil, fmt.Errorf("reading the deployed template: %w", err)
	}
	deployed := expr.AsMap(expr.Dig(document, "Resources", stored.MainResource, "Properties"))
	return d.compiled.Spec(d.bound).Recall(deployed, model, d.Record), nil
}

// WasUnread reports whether a plan's import is of a resource that could not be read.
func WasUnread(change v1alpha1.Change) bool { return imported.WasUnread(change) }

// CheckAdoptable refuses to import a secret or an SSM parameter outside the Account's prefixes, since its new owner
// could read it. The error is of type Problems.
func CheckAdoptable(in Input, identifier map[string]string) error {
	return adopt.CheckStored(compile.Scope(in), identifier)
}

// Names reports whether an import's identifier may mean the resource with this type and physical ID.
func (r *Rendered) Names(identifier map[string]string, awsType, physicalID string) bool {
	return adopt.Names(r.compiled.Draft.Type, identifier, awsType, physicalID)
}

// MayImport reports whether a resource of this type might be imported as the main one.
func (r *Rendered) MayImport(awsType string) bool {
	return adopt.Family(awsType) == adopt.Family(r.MainType())
}

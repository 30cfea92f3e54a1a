package compile

import (
	"maps"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/imported"
)

// Spec returns a catalog kind's resource as it would be sent.
func (c *Compiled) Spec(b *Bound) imported.Spec {
	return imported.SpecOf(c.Draft, b.State, b.Parameters, b.Place, b.HasTokens)
}

// WithAdoption returns the template and its values for a stack that imported its resource. The fingerprint is the same.
func (c *Compiled) WithAdoption(adoption *v1alpha1.Adoption, b *Bound) (_ *Compiled, _ *Bound, err error) {
	next, edits := c.Spec(b).Fit(adoption)
	if len(edits) == 0 {
		b = new(*b)
	} else {
		if c, b, err = c.again(stored.TagKeysOf(c.Tags), edits, b); err != nil {
			return nil, nil, err
		}
		if err := c.setReplaceFingerprints(b); err != nil {
			return nil, nil, err
		}
	}
	b.Record.Adoption = next
	b.rewriteRecord()
	return c, b, nil
}

// WithUnconfirmed returns the values for a stack that records these properties as unconfirmed.
func (c *Compiled) WithUnconfirmed(unconfirmed map[string]string, b *Bound) *Bound {
	b = new(*b)
	b.Record.Unconfirmed = c.Spec(b).StillUnconfirmed(unconfirmed)
	b.rewriteRecord()
	return b
}

// rewriteRecord is for a copy of a Bound, which shares its parameters with the original.
func (b *Bound) rewriteRecord() {
	b.Parameters = maps.Clone(b.Parameters)
	maps.Copy(b.Parameters, stored.WriteRecord(b.Record))
}

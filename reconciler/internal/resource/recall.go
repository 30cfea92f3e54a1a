package resource

import (
	"context"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

// recalled is a late read of a resource whose import recorded no live values. It serves until an update has recorded it.
type recalled struct {
	// of is the recallKey at the time.
	of string
	// adoption is nil if the resource could not be read. unread then says why.
	adoption *v1alpha1.Adoption
	unread   string
}

// recallKey changes with the deployed template, and with whatever asks for another try.
func recallKey(p *pass) string {
	return stored.ShortDigest(p.facts.Stack.ID, p.facts.Deployed().Fingerprint, inputs(p))
}

// recalledNow is empty unless the last such read still holds.
func recalledNow(p *pass) recalled {
	if last := p.memo.recalled; last.of != "" && p.facts.Stack != nil && last.of == recallKey(p) {
		return last
	}
	return recalled{}
}

// dueRecall returns the step that makes that read, or nil. Only an edit that may replace the resource needs it.
func dueRecall(p *pass) result {
	deployed := p.facts.Deployed()
	if p.deployment == nil || p.facts.Owner != decide.Ours || decide.PhaseOf(p.facts.Stack) != decide.Usable || p.status.Operation != nil ||
		p.object.Spec.Suspend || deployed.Adoption != nil || p.facts.InSync() || !decide.MayReplace(deployed, p.deployment.Record) ||
		recalledNow(p).of != "" || adoptedIdentifier(p) == nil {
		return nil
	}
	return awsStep(recall)
}

// adoptedIdentifier names the stack's resource. It is nil if nothing says that there was an import.
func adoptedIdentifier(p *pass) map[string]string {
	deployed, named, id := p.facts.Deployed(), p.rendered.Identifier(), p.status.Outputs["id"]
	_, wasUnread := deployed.Unconfirmed[stored.Unread]
	switch {
	case deployed.Placeholder(), named == nil && !p.status.Stack.Imported && !wasUnread:
		return nil
	case deployed.Imported(), named != nil && p.rendered.IdentifierOf(id) == nil && p.rendered.Names(named, p.rendered.MainType(), id):
		return named
	default:
		// The spec may name a resource that has since been replaced.
		return p.rendered.IdentifierOf(id)
	}
}

func recall(ctx context.Context, p *pass, aws cloud) (result, error) {
	existing, _, err := readExisting(ctx, p, aws, adoptedIdentifier(p))
	if err != nil {
		return nil, err
	}
	found := recalled{of: recallKey(p), unread: existing.Unread}
	if existing.Unread == "" {
		deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
		if err != nil {
			return nil, err
		}
		if found.adoption, err = p.deployment.RecallAdoption(deployed.Template, existing.Model); err != nil {
			return nil, err
		}
	}
	p.memo.recalled = found
	return done{}, nil
}

// noteFailedRecall says of a replacement that it may be needless.
func noteFailedRecall(p *pass, changes []v1alpha1.Change) {
	i := slices.IndexFunc(changes, func(c v1alpha1.Change) bool { return c.Resource == stored.MainResource && c.OldResource != "" })
	if unread := recalledNow(p).unread; i >= 0 && unread != "" && changes[i].Note == "" {
		changes[i].Note = "a value that the adopted resource has already counts as a change, because it could not be read: " + unread
	}
}

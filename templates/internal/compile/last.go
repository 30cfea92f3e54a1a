package compile

import (
	"k8s.io/utils/ptr"

	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/publication"
)

// LastPublication returns the targets that can still be built for an object that does not render, so that its last
// outputs stay published. It gives up the Secret first, and then the Service.
func LastPublication(in Input) (publication.Publication, bool) {
	in.Object = WithOutputs(in)
	if checkReferenceCount(&in.Object.Spec) != nil {
		return publication.Publication{}, false
	}
	in.Object = in.Object.DeepCopy()
	wanted := &in.Object.Spec.Outputs
	// Without an Account no prefix would be checked, and a Blueprint's secrets are known only from its template.
	if Scope(in).Type == nil || in.Account == nil || in.Object.IsObserved() {
		wanted.Secret = nil
	}
	for {
		p, usable := publicationFromStatus(in)
		switch {
		case usable:
			return p, true
		case wanted.Secret != nil:
			wanted.Secret = nil
		case wanted.Service != nil:
			wanted.Service = nil
		default:
			return publication.Publication{}, false
		}
	}
}

func publicationFromStatus(in Input) (publication.Publication, bool) {
	// The spec is known to have problems. Whatever can be built from it says where its secrets are.
	ignored := &problem.List{}
	t := draft.New(Scope(in), ignored)
	var serviceAccount *publication.ServiceAccount
	if t.Type != nil {
		serviceAccount = buildCatalogKind(t, ptr.Deref(in.offers, nil), ignored)
	}
	p, usable := publication.FromStatus(t)
	p.ServiceAccount = serviceAccount
	return p, usable
}

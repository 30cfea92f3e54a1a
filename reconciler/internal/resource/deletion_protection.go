package resource

import (
	"context"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// refusing are the resources whose own deletion protection would fail the stack's deletion.
type refusing struct {
	deployed templates.Deployed
	// lifted are those whose protection the spec has off, and kept the others.
	lifted, kept []templates.Removal
}

// expectDeletionProtection spares a kind that has none the read of its template.
func expectDeletionProtection(p *pass) {
	if mainType(p) == "" || services.Of(mainType(p)).Protection.Switch != nil {
		p.facts.Protection.Own = decide.SwitchUnread
	}
}

func readDeletionProtection(ctx context.Context, p *pass, aws cloud) (result, error) {
	deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
	if err != nil {
		return nil, err
	}
	// A template that Cairn cannot evaluate is left to AWS, so that it can still be deleted.
	removals, _ := templates.Removals(deployed, p.placement.Place)
	removals = slices.DeleteFunc(removals, func(r templates.Removal) bool { return !r.Refuses })
	p.facts.Protection.Own, p.refusing = decide.SwitchOff, refusing{deployed: deployed}
	if len(removals) == 0 {
		return done{}, nil
	}
	lifts, err := specLifts(p, deployed)
	if err != nil {
		return nil, err
	}
	for _, removal := range removals {
		if lifts(removal) {
			p.refusing.lifted = append(p.refusing.lifted, removal)
		} else {
			p.refusing.kept = append(p.refusing.kept, removal)
		}
	}
	p.facts.Protection.Own = decide.SwitchLifted
	if len(p.refusing.kept) > 0 {
		p.facts.Protection.Own = decide.SwitchOn
	}
	return done{}, nil
}

// specLifts goes by a preview, which gets past referents that are gone, and by what the spec writes out.
func specLifts(p *pass, deployed templates.Deployed) (func(templates.Removal) bool, error) {
	// An instance that is being deleted gets no turn in a rollout, so its Blueprint's latest revision counts.
	object := *p.object
	object.Status.Blueprint = nil
	preview, err := resolve.NewPreviewer(p.world, p.cluster).Resolve(&object)
	if err != nil {
		return nil, err
	}
	written := templates.SpecLifts(p.object, mainType(p) != "", deployed, p.placement.Place)
	return func(r templates.Removal) bool {
		return written(r) || preview.Deployment != nil && preview.Deployment.Lifts(r)
	}, nil
}

// liftDeletionProtection edits the deployed template, and takes nothing else from the spec.
func liftDeletionProtection(p *pass) (result, error) {
	deployed := p.refusing.deployed
	template, parameters, err := templates.WithoutDeletionProtection(deployed, p.refusing.lifted)
	if err != nil {
		return nil, err
	}
	p.facts.Protection.Own = decide.SwitchUnread
	operation := v1alpha1.Operation{Type: v1alpha1.OperationLiftProtection, Fingerprint: stored.ReadRecord(parameters).Fingerprint}
	operation.References = p.status.Stack.References
	return begin(p, operation, func(ctx context.Context, aws cloud, token string) error {
		return aws.Update(ctx, partialRequest(p, deployed, templates.Deployed{Template: template, Parameters: parameters}, token))
	}), nil
}

func reportDeletionProtected(p *pass) (result, error) {
	var advice []string
	for _, removal := range p.refusing.kept {
		advice = append(advice, removal.Advice(mainType(p) != ""))
	}
	return stalled(v1alpha1.ReasonDeletionProtected, "AWS's own deletion protection is on, so Cairn has deleted nothing. To go on, %s%s",
		report.Cut(printable.Few(advice), report.MaxCause), retainAdvice), nil
}

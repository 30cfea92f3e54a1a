package resource

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/templates"
)

// fitToStack fits the deployment to the tags and the adoption of a stack that exists. A stack that is made again starts afresh.
func fitToStack(p *pass) (err error) {
	if p.deployment == nil {
		return nil
	}
	fitted, desired := p.asNew, p.facts.Desired
	desired.Recalled = false
	if stack := p.facts.Stack; stack != nil {
		if fitted, err = fitted.ForStack(stack.Tags); err != nil {
			return err
		}
		// Status repeats the adoption, and is no proof of it: loose RBAC lets a tenant write there.
		deployed := p.facts.Deployed()
		adoption := cmp.Or(deployed.Adoption, recalledNow(p).adoption)
		if fitted, err = fitted.ForUnconfirmed(deployed.Unconfirmed).ForAdoption(adoption); err != nil {
			return err
		}
		desired.Recalled = deployed.Adoption == nil && decide.MayReplace(p.asNew.Record, fitted.Record)
	}
	p.deployment, desired.Record.ReplaceFingerprint, desired.Record.ReplaceSupplement =
		fitted, fitted.ReplaceFingerprint, fitted.ReplaceSupplement
	return nil
}

// request holds what every write of a template has in common.
func request(p *pass, deployed templates.Deployed, token string) cfn.Request {
	r := cfn.Request{
		Name: p.status.Stack.Name, Template: deployed.Template, Tags: deployed.Tags, Token: token,
		Parameters: stored.WithWriters(deployed.Parameters, p.facts.NextWriters()),
		RoleARN:    p.account().ServiceRoleARN, TemplateBucket: p.account().TemplateBucket,
	}
	if p.deployment != nil {
		r.Capabilities = p.deployment.Capabilities
	}
	if stack := p.facts.Stack; stack != nil {
		r.StackID = stack.ID
		// Unchanged tags are not sent, so an update decided on a stale view cannot undo another cluster's takeover.
		if maps.Equal(stack.Tags, r.Tags) {
			r.Tags = nil
		}
	}
	return r
}

// partialRequest keeps each of a deployed stack's parameters that changed does not set.
func partialRequest(p *pass, deployed, changed templates.Deployed, token string) cfn.Request {
	r := request(p, changed, token)
	r.Capabilities = templates.CapabilitiesOf(deployed.Template)
	for name := range deployed.Parameters {
		if _, set := changed.Parameters[name]; !set {
			r.KeepParameters = append(r.KeepParameters, name)
		}
	}
	return r
}

func create(p *pass) (result, error) {
	announceOrigin(p)
	warnOfNoSource(p)
	return createStack(p, withFirstProtect(p, p.deployment.AsDeployed()), p.dependencies), nil
}

func createStack(p *pass, deployed templates.Deployed, dependencies []resolve.ID) result {
	if p.facts.Vanished() && !p.deployment.HoldsData {
		p.warn(v1alpha1.ReasonStackMissing, "the stack was deleted outside Cairn, or by another cluster of this name, and is being made again")
	}
	approval := approvalOf(p)
	forgetStack(p.status.Stack)
	p.status.Stack.DefaultDeletionPolicy = p.rendered.DefaultDeletionPolicy
	p.status.Plan = nil
	operation := v1alpha1.Operation{
		Type: v1alpha1.OperationCreate, Fingerprint: stored.ReadRecord(deployed.Parameters).Fingerprint, References: dependencies,
		OperationSummary: approval,
	}
	return begin(p, operation, func(ctx context.Context, aws cloud, token string) error {
		r := request(p, deployed, token)
		r.Policy = p.deployment.StackPolicy()
		_, err := aws.Create(ctx, r)
		return err
	})
}

// forgetStack keeps only the place.
func forgetStack(known *v1alpha1.StackStatus) {
	known.ID, known.Status, known.References, known.Imported, known.Adoption = "", "", nil, false, nil
}

func update(p *pass) (result, error) { return updateAs(p, v1alpha1.OperationUpdate), nil }

func updateAs(p *pass, kind v1alpha1.OperationType) result {
	approved := allowedChanges(p)
	operation := v1alpha1.Operation{
		Type: kind, Fingerprint: p.deployment.Fingerprint, References: p.dependencies, Leaves: leavesOfUpdate(p),
	}
	return begin(p, operation, func(ctx context.Context, aws cloud, token string) error {
		if err := beforeUnprotecting(ctx, p, aws); err != nil {
			return err
		}
		r := request(p, p.deployment.AsDeployed(), token)
		r.Policy = p.deployment.StackPolicy()
		if during := p.deployment.UpdatePolicy(approved...); during != r.Policy || liftsPolicy(approved) || p.status.Stack.PolicyLifted {
			r.PolicyDuringUpdate = during
		}
		return aws.Update(ctx, r)
	})
}

func liftsPolicy(changes []v1alpha1.Change) bool {
	return slices.ContainsFunc(changes, func(change v1alpha1.Change) bool { return change.OldResource != "" })
}

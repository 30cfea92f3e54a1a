package resource

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// identifierToImport names a resource that was this object's own, or else the one that the spec asks for.
func identifierToImport(p *pass) map[string]string {
	if own := p.status.Stack.Reimport; own != nil {
		return own.Identifier
	}
	return p.rendered.Identifier()
}

// checkConsentToAdopt gives the same refusal whatever is in AWS, so that it tells a tenant nothing. An adoption that is
// over needs no consent any more.
func checkConsentToAdopt(p *pass) (result, error) {
	attached := (p.facts.Owner == decide.Ours || p.facts.Move.Takes) && !p.facts.Deployed().Placeholder()
	reimporting := p.status.Stack.Reimport != nil && p.facts.Owner != decide.Adoptable
	refusal := resolve.CheckAdoption(p.object, p.placement.Account)
	if refusal == nil || attached || reimporting {
		return done{}, nil
	}
	p.block(report.Blocked(refusal))
	if resolve.HasStack(p.object) {
		return done{}, nil
	}
	return ended{p.blocked}, nil
}

func createPlaceholder(p *pass) (result, error) {
	if err := p.deployment.CheckImport(identifierToImport(p)); err != nil {
		return nil, err
	}
	placeholder, err := p.deployment.Placeholder()
	if err != nil {
		return nil, err
	}
	create := func(p *pass) (result, error) { return createStack(p, placeholder, nil), nil }
	return inOrder{awsStep(checkImportable), awsStep(checkTypeImports), awsStep(checkExisting), localStep(create)}, nil
}

// isPlaceholder is true for the resource with which an adoption's stack starts. It stands for nothing in AWS.
func isPlaceholder(change v1alpha1.Change) bool {
	return change.Resource == stored.PlaceholderResource && change.Type == "AWS::CloudFormation::WaitConditionHandle"
}

func importResource(p *pass) (result, error) {
	identifier := identifierToImport(p)
	if err := p.deployment.CheckImport(identifier); err != nil {
		return nil, err
	}
	// The record waits for checkImportable, which finds whether the resource was protected.
	return inOrder{awsStep(checkImportable), awsStep(checkExisting), awsStep(func(ctx context.Context, p *pass, aws cloud) (result, error) {
		imported, secrets, err := p.deployment.ImportedAsFound(p.finding)
		if err != nil {
			return nil, err
		}
		p.memo.known.live = secrets
		r := cfn.ChangeSetRequest{
			Request: request(p, withFirstProtect(p, imported), ""),
			Import:  []cfn.Import{{LogicalID: stored.MainResource, Type: p.rendered.MainType(), Identifier: identifier}},
		}
		// An import may not change the stack's tags or role. The update that follows it does.
		r.Tags, r.RoleARN = nil, p.facts.Stack.RoleARN
		return preview{
			operation: v1alpha1.OperationImport, request: r, then: executeImport, refused: backOff, found: stored.ShortDigest(imported.Template),
		}.advance(ctx, p, aws)
	})}, nil
}

func executeImport(_ context.Context, p *pass, _ cloud, _ *cfn.ChangeSet) (result, error) {
	warnOfWriteOnly(p)
	warnOfObservers(p)
	p.memo.held.importing = identifierToImport(p)
	operation := v1alpha1.Operation{Type: v1alpha1.OperationImport, Fingerprint: stored.FingerprintImported, References: p.dependencies}
	return begin(p, operation, func(ctx context.Context, aws cloud, token string) error { return executeChangeSet(ctx, p, aws, token) }), nil
}

// checkImportable lets an object take back its own resource, and holds any other import to the Account and to what other
// namespaces made.
func checkImportable(ctx context.Context, p *pass, aws cloud) (result, error) {
	if own := p.status.Stack.Reimport; own != nil {
		proven, err := wasOwn(ctx, p, aws, own)
		if err != nil || proven {
			return done{}, err
		}
		if !p.account().Allow.Adopt {
			return stalled(v1alpha1.ReasonNotAllowed, "status.stack.reimport: AWS has no record that this resource was this object's; "+
				"importing it needs the Account's spec.allow.adopt"), nil
		}
	}
	if refusal := resolve.CheckImport(p.object, p.placement.Account, identifierToImport(p)); refusal != nil {
		return ended{report.Blocked(refusal)}, nil
	}
	return checkUnclaimed(ctx, p, aws)
}

// wasOwn asks AWS whether the resource was this object's. Status is not proof: loose RBAC lets a tenant write it.
func wasOwn(ctx context.Context, p *pass, aws cloud, own *v1alpha1.Reimport) (bool, error) {
	if parts := strings.Split(own.StackID, "/"); len(parts) != 3 || !stored.IsStackName(parts[1]) {
		return false, nil
	}
	// A stack keeps its name through a move, so only its tags say whose it was.
	tags, err := aws.Tags(ctx, own.StackID)
	if err != nil {
		return false, &awsError{readingTheStack, err}
	}
	if !stored.IsOwner(tags, p.cluster, p.id) {
		return false, nil
	}
	resources, err := stackResources(ctx, own.StackID, aws)
	if err != nil && cfn.ClassOf(err) != cfn.NotFound {
		return false, err
	}
	return slices.ContainsFunc(resources, func(r cfn.Resource) bool {
		return canReimport(p.rendered, r) && maps.Equal(p.rendered.IdentifierOf(r.PhysicalID), own.Identifier)
	}), nil
}

func nothingToAdopt(p *pass) (result, error) {
	return stalled(v1alpha1.ReasonStackMissing, "spec.adopt.stack: there is no Cairn stack %s in %s; "+
		"correct the name, or remove spec.adopt to make a new stack", p.status.Stack.Name, p.placement.Region), nil
}

func disown(p *pass) (result, error) {
	known := p.status.Stack
	dropOperation(p)
	p.status.Plan, known.ChangeSet = nil, ""
	const reason = v1alpha1.ReasonNotOwner
	switch adopt := p.object.Spec.Adopt; {
	case p.facts.Move.Takes:
		return stalled(reason, "%s: the stack %s is in %s, and only a working one can be taken over; apply %s again to repair or delete it",
			resolve.FieldMovedFrom, known.Name, p.facts.Stack.Status, p.whereabouts.source), nil
	case p.facts.Owner == decide.Adoptable:
		return stalled(reason, "the stack %s is in %s, and can be taken over only once its present owner has it working",
			known.Name, p.facts.Stack.Status), nil
	case known.ID == p.facts.Stack.ID:
		return stalled(reason, "the stack %s has been taken over, or its cairn.dev tags were changed. "+
			"This cluster will not change or delete it; delete this object to let go", known.Name), nil
	case adopt != nil && adopt.Stack != "":
		return stalled(reason, "spec.adopt.stack: %s is not a Cairn stack for this namespace, kind and name, so it cannot be taken over",
			known.Name), nil
	default:
		return stalled(reason, "a stack named %s exists, and its tags are not this object's. "+
			"Cairn will not touch it; rename this object, or remove that stack", known.Name), nil
	}
}

package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

const retainAdvice = ". To let the object go and keep its stack, set spec.deletionPolicy to Retain"

// prepareDeletion goes by status.stack, and not by the template: what the object referred to may be gone.
func prepareDeletion(p *pass) (result, error) {
	p.world.SetDependencies(nil)
	expectDeletionProtection(p)
	where := locate(p)
	decision := localStep(func(p *pass) (result, error) { return chooseDeletion(p, where) })
	if !resolve.HasStack(p.object) && !p.memo.stackless {
		return inOrder{localStep(func(p *pass) (result, error) { return lookForStack(p, where) }), decision}, nil
	}
	return decision, nil
}

// location is where a deleted object's stack is, or why that is not known. It matters only to a deletion that needs AWS.
type location struct {
	placement *resolve.Placement
	obstacles resolve.Obstacles
	err       error
}

func locate(p *pass) location {
	placement, obstacles, err := resolve.Place(p.world, p.object, p.cluster)
	return location{placement, obstacles, err}
}

// lookForStack looks by name, since a restore from a backup brings the finalizer back and may leave the status out.
func lookForStack(p *pass, where location) (result, error) {
	// A status.stack shows that an earlier pass has looked, so the view will do. An explicit Retain never waits for AWS.
	mustLook := p.status.Stack == nil && p.object.Spec.DeletionPolicy != v1alpha1.DeletionRetain
	placement, obstacles, err := where.placement, where.obstacles, where.err
	if err != nil {
		return nil, err
	}
	if placement == nil {
		if first := obstacles[0]; mustLook && first.Waits() && first.Cause != resolve.NoAccount {
			return cannotPlace(obstacles), nil
		}
		if p.status.Stack == nil {
			p.warn(eventRetained, "if this object had a stack, it stays in AWS, and `cairn orphans` finds it. Cairn could not look: "+
				obstacles.Summary().Message)
		}
		return done{}, nil
	}
	if err := placeAtOwnStack(p, placement); errors.Is(err, cfn.ErrNotLoaded) && p.object.Spec.DeletionPolicy != v1alpha1.DeletionRetain {
		return nil, err
	}
	place(p, placement)
	// The template is rendered only to learn its default deletion policy. If it does not render, the default is Retain.
	if p.rendered, err = resolve.Render(p.world, p.object, p.cluster); err != nil {
		return nil, err
	}
	dropTemplate := localStep(func(p *pass) (result, error) {
		p.rendered = nil
		return done{}, nil
	})
	if mustLook {
		return inOrder{awsStep(readAfresh), dropTemplate}, nil
	}
	if _, err := readView(p); errors.Is(err, cfn.ErrNotLoaded) {
		return nil, err
	}
	return dropTemplate, nil
}

func chooseDeletion(p *pass, where location) (result, error) {
	unlisted := p.world.Unlisted()
	if len(unlisted.Loading) > 0 {
		return nil, fmt.Errorf("the kind %s is %w", unlisted.Loading[0], resolve.ErrLoading)
	}
	if err := raiseDefaultPolicy(p); err != nil {
		return nil, err
	}
	findHeir(p)
	// What refers to an object that moves may be waiting for its heir, which waits for it to go.
	if !p.facts.Move.Claimed {
		p.inUse = whyInUse(p)
	}
	p.facts.InUse = p.inUse != ""
	switch action := decide.WithoutAWS(p.object, p.facts.InUse); {
	case action == decide.Retain && mayOweConsent(p, where.placement):
		// The stack is read first.
	case action != "":
		return stepFor(action), nil
	case awaitsClaim(p):
		return postponed{}, nil
	}
	switch {
	case p.stackRead:
		return localStep(choose), nil
	case where.err != nil:
		return nil, where.err
	case where.placement == nil:
		return cannotPlace(where.obstacles), nil
	}
	place(p, where.placement)
	return inOrder{localStep(readStack), localStep(choose)}, nil
}

// raiseDefaultPolicy is for an Account whose default has come to keep more since the object last rendered.
func raiseDefaultPolicy(p *pass) (err error) {
	if known := p.status.Stack; known != nil {
		known.DefaultDeletionPolicy, err = resolve.DefaultDeletionPolicy(p.world, p.object, p.cluster)
	}
	return err
}

func cannotPlace(obstacles resolve.Obstacles) result {
	outcome := report.Blocked(obstacles)
	outcome.Message += retainAdvice
	return ended{outcome}
}

// whyInUse completes the sentence "the deletion waits ...", or returns "" if no other stack can be using this one.
func whyInUse(p *pass) string {
	// This comes first. Read last, it would miss a listing that ends after the referrers have been read.
	unlisted := p.world.Unlisted()
	if referrers := holders(p.world, p.id, p.object); len(referrers) > 0 {
		if first, inCycle := decide.CycleBreaker(p.id, graph{p.world}); !inCycle || first != p.id {
			why := "for " + nameFew(referrers, p.id.Namespace) + " to stop referring to this object"
			if slices.ContainsFunc(referrers, func(id resolve.ID) bool { return id.Namespace != p.id.Namespace }) {
				why += ". To go on without those elsewhere, take their namespace out of spec.sharedWith"
			}
			return why
		}
	}
	if heirs := heirsOfMarks(p); len(heirs) > 0 {
		return "for " + nameFew(heirs, p.id.Namespace) + " to take over a stack that refers to this object"
	}
	if p.memo.found {
		// Other objects may have been restored too, and do not list what they use until their stacks have been read.
		restored := p.world.Search(func(other *v1alpha1.Resource) bool {
			unseen := other.Status.Stack == nil && !other.IsObserved() && slices.Contains(other.Finalizers, v1alpha1.Finalizer)
			return unseen && resolve.IDOf(other) != p.id && resolve.MayHold(p.object, other.Namespace)
		})
		if len(restored) > 0 {
			return "until Cairn has looked at " + nameFew(restored, p.id.Namespace) + ", which may refer to this object"
		}
	}
	return unlisted.Explain("may refer to this one")
}

// holders lists the referrers that keep an object from deletion. A stack goes on naming what is no longer shared with it.
func holders(world surroundings, id resolve.ID, object *v1alpha1.Resource) []resolve.ID {
	return slices.DeleteFunc(append(world.Referrers(id), formerReferrers(world, object)...), func(referrer resolve.ID) bool {
		return object != nil && !resolve.MayHold(object, referrer.Namespace)
	})
}

func nameFew(ids []resolve.ID, from string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		if id.Namespace == from {
			id.Namespace = ""
		}
		names[i] = id.String()
	}
	return printable.Few(names)
}

// graph implements decide.Graph.
type graph struct{ surroundings }

func (g graph) Get(id resolve.ID) *v1alpha1.Resource {
	object, _ := g.Object(id)
	return object
}

func (g graph) Referrers(id resolve.ID) []resolve.ID { return holders(g.surroundings, id, g.Get(id)) }

func reportInUse(p *pass) (result, error) {
	return working(v1alpha1.ReasonInUse, "the deletion waits %s", p.inUse), nil
}

// giveUpCreate keeps what the stack refers to in use until the stack has gone.
func giveUpCreate(p *pass) (result, error) {
	p.status.Stack.References = p.status.Operation.References
	return forgetOperation(p)
}

// setDeletionPolicy edits the deployed template, so that it works for an object that no longer renders.
func setDeletionPolicy(ctx context.Context, p *pass, aws cloud) (result, error) {
	deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
	if err != nil {
		return nil, err
	}
	template, parameters, err := templates.WithDeletionPolicy(deployed, decide.DeletionPolicy(p.object))
	if err != nil {
		return nil, err
	}
	operation := v1alpha1.Operation{Type: v1alpha1.OperationSetPolicy, Fingerprint: stored.ReadRecord(parameters).Fingerprint}
	return begin(p, operation, func(ctx context.Context, aws cloud, token string) error {
		return aws.Update(ctx, partialRequest(p, deployed, templates.Deployed{Template: template, Parameters: parameters}, token))
	}), nil
}

func reportUnprotected(p *pass) (result, error) {
	message := fmt.Sprintf("the stack is in %s and cannot be given the deletion policy %s; deleting it now would follow %s. "+
		"Set spec.deletionPolicy to that, or to Retain", p.facts.Stack.Status, decide.DeletionPolicy(p.object), p.facts.Deployed().DeletionPolicy)
	return ended{failureOutcome(p, &v1alpha1.Failure{Reason: v1alpha1.ReasonDeleteFailed, Message: message})}, nil
}

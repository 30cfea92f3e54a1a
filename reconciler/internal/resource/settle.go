package resource

import (
	"context"
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

const eventUndeliverable = "Undeliverable"

// settle is for a stack that runs the spec: note that, publish, and look after drift.
func settle(p *pass) (result, error) {
	known := p.status.Stack
	known.References, known.DefaultDeletionPolicy, known.Reimport = p.dependencies, p.rendered.DefaultDeletionPolicy, nil
	p.status.Failure, p.status.Applied = nil, new(p.resolution.Applied())
	rememberRunning(p)
	if follows := p.status.Blueprint; follows != nil {
		follows.AppliedRevision = follows.Revision
	}
	steps := inOrder{localStep(noteWithheld), localStep(tendTerminationProtection)}
	if known.PolicyLifted {
		steps = append(steps, awsStep(restoreStackPolicy))
	}
	steps = append(steps, kubeStep(unmarkDependencies), localStep(finishMove))
	steps = append(steps, localStep(publishAll), localStep(tendDrift), localStep(followDrift))
	return append(steps, localStep(reportSettled)), nil
}

func restoreStackPolicy(ctx context.Context, p *pass, aws cloud) (result, error) {
	if err := aws.SetPolicy(ctx, p.facts.Stack.ID, p.deployment.StackPolicy()); err != nil {
		return nil, &awsError{"the stack policy", err}
	}
	p.status.Stack.PolicyLifted = false
	return done{}, nil
}

// deliveryAdvice names one entry of allowFrom that lets nothing in, or else what the objects around this one lack.
func deliveryAdvice(p *pass) string {
	if found := p.rendered.Undeliverable(); len(found) > 0 {
		return found[0].String()
	}
	return resolve.DeliveryAdvice(p.world, p.object)
}

func reportSettled(p *pass) (result, error) {
	if p.unpublished != nil {
		return ended{p.unpublished}, nil
	}
	runs, doubt := "AWS runs this spec", adoptionDoubt(p)
	if doubt != "" {
		runs = "the stack has this spec"
	}
	outcome := report.Ready(v1alpha1.ReasonAvailable, "%s, and the outputs are published", runs)
	if p.object.Spec.Suspend {
		outcome.Reason = v1alpha1.ReasonSuspended
		outcome.Message += ". Changes are suspended"
	}
	if left := p.status.LeftBehind; len(left) > 0 {
		outcome.Message += fmt.Sprintf(". %s is no longer managed: see status.leftBehind", left[len(left)-1].ID)
	}
	if note := unreadNote(p); note != "" {
		outcome.Message = runs + ", but " + note
	}
	if doubt != "" {
		outcome.Message += ". " + doubt
	}
	outcome.Message += awaitedNote(p)
	// A queue's policy may be written outside Cairn, so one that seems to be missing earns advice and does not stall the object.
	event, advice := eventUndeliverable, deliveryAdvice(p)
	if advice == "" {
		event, advice = eventKeyUnprotected, unprotectedKeyNote(p)
	}
	if note := supersededNote(p); note != "" {
		event, advice = eventTakenOver, note
	}
	if advice != "" {
		outcome.Message = advice
		if resolve.ReadyCondition(p.status.Conditions).Message != report.Cut(advice, report.MaxMessage) {
			p.warn(event, advice)
		}
	}
	return ended{outcome}, nil
}

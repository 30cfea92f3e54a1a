package resource

import (
	"fmt"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

const eventRetained = "Retained"

// release lets go of an object that has no stack of its own to leave.
func release(p *pass) (result, error) {
	steps := inOrder{localStep(recordUnsurveyed), kubeStep(handOver), kubeStep(unpublish)}
	if p.stackRead && p.facts.Stack == nil {
		steps = append(steps, kubeStep(unmarkDependencies))
	}
	return append(steps, kubeStep(removeFinalizer), localStep(warnIfForeign), gone{}), nil
}

func warnIfForeign(p *pass) (result, error) {
	if p.facts.Stack != nil && p.facts.Owner != decide.Ours && !p.facts.Move.Takes {
		p.warn(v1alpha1.ReasonNotOwner, "the stack "+p.status.Stack.Name+" is not this object's, and was left as it is")
	}
	return done{}, nil
}

// retain leaves the stack in place, and with it what the stack depends on.
func retain(p *pass) (result, error) {
	if operation := p.status.Operation; operation != nil && operation.Type == v1alpha1.OperationDelete {
		p.warn(eventRetained, "the stack's deletion had already been asked for, and cannot be stopped; Cairn no longer follows it")
		return release(p)
	}
	var steps inOrder
	if p.placement != nil && p.status.Stack.ChangeSet != "" {
		steps = append(steps, awsStep(closeChangeSet))
	}
	steps = append(steps, kubeStep(markDependencies), localStep(recordRetained), kubeStep(handOver))
	return append(steps, kubeStep(unpublish), kubeStep(removeFinalizer), localStep(announceRetained), gone{}), nil
}

func announceRetained(p *pass) (result, error) {
	if p.heir != nil {
		return announceHandover(p)
	}
	known := p.status.Stack
	message := fmt.Sprintf("the stack %s stays in AWS account %s, %s; applying the same manifest again re-attaches it",
		known.Name, known.AccountID, known.Region)
	if dependents := resolve.RetainedFor(p.object); len(dependents) > 0 {
		message += ". It is kept for the retained stacks of " + printable.Few(dependents)
	}
	announceToAccountToo(p, report.Event{Reason: eventRetained, Message: message})
	return done{}, nil
}

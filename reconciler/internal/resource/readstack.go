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
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// readStack takes the stack from the shared view, or from AWS if the user has asked for that.
func readStack(p *pass) (result, error) {
	asked := p.object.Annotations[v1alpha1.AnnotationReconcileAt]
	if asked == "" || asked == p.status.LastHandledReconcileAt {
		return readView(p)
	}
	return inOrder{awsStep(readAfresh), localStep(func(p *pass) (result, error) {
		p.status.LastHandledReconcileAt = asked
		if len(p.status.Outputs) > 0 {
			requestDriftCheck(p)
		}
		return done{}, nil
	})}, nil
}

const readingTheStack = "a read of the stack"

func readView(p *pass) (result, error) {
	stack, err := p.view.Stack(p.status.Stack.Name)
	if err != nil {
		return nil, &awsError{readingTheStack, err}
	}
	see(p, stack, false)
	return done{}, nil
}

func readAfresh(ctx context.Context, p *pass, aws cloud) (result, error) {
	stack, err := aws.Refresh(ctx, p.status.Stack.Name)
	if err != nil {
		return nil, &awsError{readingTheStack, err}
	}
	see(p, stack, true)
	return done{}, nil
}

// see takes in one reading. Status learns only from a stack that is ours.
func see(p *pass, stack *cfn.Stack, fresh bool) {
	p.stackRead = true
	p.memo.stackless = true
	p.facts.SetStack(stack)
	p.facts.Fresh, p.facts.Owner, p.facts.Move.Takes = fresh, decide.Foreign, false
	phase, known := decide.PhaseOf(stack), p.status.Stack
	dropPastEvent(known, stack)
	if phase == decide.Absent {
		p.facts.Stack = nil
		if known.ID != "" && p.status.Operation == nil && fresh && known.Status != string(cfn.StatusDeleteComplete) {
			// Someone else has deleted it, which keeps what it retains.
			oweSurvey(p)
			known.Status = string(cfn.StatusDeleteComplete)
		}
		p.quota = p.view.Quota()
		p.facts.QuotaFull = p.quota.IsFull()
		return
	}
	p.facts.Owner = decide.OwnershipOf(stack, p.object, p.cluster)
	seeSource(p)
	p.memo.stackless = p.facts.Owner != decide.Ours
	adopt := p.object.Spec.Adopt
	takingOver := (adopt != nil && adopt.Stack != "" || isTakingOver(p)) && known.ID == ""
	// A takeover shows our tags from its start, but may still roll back, so the stack is not ours until it ends.
	if p.facts.Owner != decide.Ours || takingOver && phase == decide.Busy {
		return
	}
	deployed := p.facts.Deployed()
	if !resolve.HasStack(p.object) && phase != decide.Dead {
		reattach(p, deployed)
	}
	known.ID, known.Status = stack.ID, string(stack.Status)
	if phase != decide.Busy {
		known.Revision, known.Adoption = decide.Baseline(stack), deployed.Adoption.DeepCopy()
	}
	if p.rendered != nil {
		// While the deployed template and the rendered one differ, the policy that keeps more applies.
		known.DefaultDeletionPolicy = templates.MostProtective(deployed.DefaultPolicy, p.rendered.DefaultDeletionPolicy)
	}
	if phase == decide.Usable && !deployed.Adopting() {
		takeOutputs(p)
	}
}

// unknownRevision is an instance's revision if the stack that it found differs from what the latest revision renders.
const unknownRevision = "unknown"

// reattach is for an object that has found the stack which an earlier one left, or which a restore left out of its status.
func reattach(p *pass, deployed stored.Record) {
	p.memo.found, p.memo.marksRemain = true, true
	// The stack's dependencies must be kept from deletion even if this spec never resolves.
	p.status.Stack.References = slices.Clone(deployed.Uses)

	runsLatest := p.deployment != nil && p.deployment.Fingerprint == deployed.Fingerprint
	if resolve.IsInstance(p.object) && !p.facts.Deleting() && !deployed.Adopting() && !runsLatest {
		p.status.Blueprint = &v1alpha1.InstanceStatus{Revision: unknownRevision, AppliedRevision: unknownRevision}
		p.block(cmp.Or(p.blocked, report.Working(v1alpha1.ReasonWaitingForReference, "found its stack, and waits for its turn to update it")))
	}
}

// stackOutputs are as AWS has them, whatever status says.
func stackOutputs(p *pass) map[string]string {
	if p.found != nil {
		return p.found.Outputs
	}
	return resolve.StatusOutputs(p.object, p.facts.Stack.Outputs)
}

func takeOutputs(p *pass) {
	outputs := stackOutputs(p)
	if !screenOutputs(p, outputs) {
		return
	}
	keepServiceOutputs(p, outputs)
	if !maps.Equal(outputs, p.status.Outputs) {
		p.status.Outputs = outputs
	}
	if p.outputs().Secret != nil {
		p.memo.outputs = digestOutputs(p.status.Outputs)
	}
}

// outputsAreTheStacks is false for outputs that this process has not read from AWS itself. They name the secrets that
// Cairn reads, and loose RBAC lets a tenant write status.
func outputsAreTheStacks(p *pass) bool {
	return p.facts.Owner == decide.Ours && p.memo.outputs == digestOutputs(p.status.Outputs)
}

func digestOutputs(outputs map[string]string) string {
	values := make([]string, 0, 2*len(outputs))
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		values = append(values, name, outputs[name])
	}
	return stored.ShortDigest(values...)
}

func deployedTemplate(ctx context.Context, stack *cfn.Stack, aws cloud) (templates.Deployed, error) {
	template, err := aws.Template(ctx, stack.ID)
	if err != nil {
		return templates.Deployed{}, &awsError{"a read of the stack's template", err}
	}
	return templates.Deployed{Template: template, Parameters: stack.Parameters, Tags: stack.Tags}, nil
}

func stackResources(ctx context.Context, stackID string, aws cloud) ([]cfn.Resource, error) {
	resources, err := aws.Resources(ctx, stackID)
	if err != nil {
		return nil, &awsError{"a list of the stack's resources", err}
	}
	return resources, nil
}

package resource

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/reconciler/internal/leftover"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

const (
	maxLeftBehind   = 10
	eventLeftBehind = "LeftBehind"
)

var leftBecause = map[v1alpha1.Fate]string{
	v1alpha1.FateRetained:    "it was retained when it left the stack; delete it in AWS once its data is not needed",
	v1alpha1.FateSnapshotted: leftover.Snapshotted,
}

const leftUnexpectedly = "AWS replaced it for an edit that it documents as made in place; " +
	"unless it was under Purge, any data was retained or snapshotted"

// leaves lists the resources that a plan would put outside the stack, or that would go if a service's rule were wrong.
func leaves(changes []v1alpha1.Change) []v1alpha1.LeftResource {
	var left []v1alpha1.LeftResource
	for _, change := range changes {
		reason := leftBecause[change.OldResource]
		if change.Action == v1alpha1.ActionModify && change.Note == templates.NoteInPlace {
			reason = leftUnexpectedly
		}
		if reason != "" && change.ID != "" {
			left = append(left, v1alpha1.LeftResource{Type: change.Type, ID: change.ID, Reason: reason})
		}
	}
	return left
}

// leftByDeletion names what a deployed policy keeps when the stack goes.
func leftByDeletion(p *pass) []v1alpha1.LeftResource {
	entry, inCatalog := catalog.Find(p.id.Kind)
	if !inCatalog || resolve.IsInstance(p.object) {
		return nil
	}
	fate := map[v1alpha1.DeletionPolicy]v1alpha1.Fate{
		v1alpha1.DeletionRetain: v1alpha1.FateRetained, v1alpha1.DeletionSnapshot: v1alpha1.FateSnapshotted,
	}[p.facts.Deployed().DeletionPolicy]
	return leaves([]v1alpha1.Change{{Type: entry.Type, ID: p.status.Outputs["id"], OldResource: fate}})
}

func cleanupFailed(stack *cfn.Stack) bool {
	return strings.Contains(stack.Reason, "could not be deleted")
}

// mayStillHold is true if the stack may have kept what the operation was to leave: a replacement that was only possible
// may not have happened.
func mayStillHold(operation *v1alpha1.Operation) bool {
	return len(operation.Leaves) > 0 && operation.Type != v1alpha1.OperationRollBack
}

// findLeftBehind reports the old resources that an operation retained, and those that its cleanup could not delete.
func findLeftBehind(ctx context.Context, p *pass, aws cloud) (result, error) {
	left, stack := slices.Clone(p.status.Operation.Leaves), p.facts.Stack
	if mayStillHold(p.status.Operation) {
		resources, err := stackResources(ctx, stack.ID, aws)
		if err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(old v1alpha1.LeftResource) bool {
			same := func(r cfn.Resource) bool { return r.PhysicalID == old.ID && r.Type == old.Type }
			return !isHidden(old.ID) && slices.ContainsFunc(resources, same)
		})
	}
	if cleanupFailed(stack) {
		failures, err := stackFailures(ctx, stack, aws)
		if err != nil {
			return nil, err
		}
		left = append(left, uncleaned(ctx, p, aws, failures)...)
	}
	leaveBehind(p, left)
	return done{}, nil
}

func uncleaned(ctx context.Context, p *pass, aws cloud, failures []cfn.Failure) []v1alpha1.LeftResource {
	var left []v1alpha1.LeftResource
	for _, failure := range failures {
		if failure.Cleanup && !services.Of(failure.Type).OnlyInStack {
			reason := "CloudFormation could not delete it and gave up: " + report.Cut(withoutSecrets(ctx, p, aws, failure.Reason), 300)
			left = append(left, v1alpha1.LeftResource{Type: failure.Type, ID: failure.PhysicalID, Reason: reason})
		}
	}
	return left
}

func leaveBehind(p *pass, left []v1alpha1.LeftResource) {
	for _, resource := range left {
		oweSurvey(p, resource)
		if !slices.ContainsFunc(p.status.LeftBehind, func(have v1alpha1.LeftResource) bool { return have.ID == resource.ID }) {
			p.status.LeftBehind = append(p.status.LeftBehind, resource)
			p.warn(eventLeftBehind, fmt.Sprintf("%s %s is no longer managed: %s", resource.Type, resource.ID, resource.Reason))
		}
	}
	p.status.LeftBehind = p.status.LeftBehind[max(len(p.status.LeftBehind)-maxLeftBehind, 0):]
}

package resource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/approval"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

func awaitApproval(p *pass) (result, error) {
	plan := p.status.Plan
	command := approveCommand(p.id, plan)
	if plan.Purpose == v1alpha1.PlanRecreate {
		loss := cmp.Or(lostStack(p), "the stack was deleted outside Cairn, or by another cluster of this name")
		return stalled(v1alpha1.ReasonStackMissing, "%s. If its resource survived, import it with spec.adopt.identifier. "+
			"%sTo make a new, empty one: %s", loss, restoreAdvice(p), command), nil
	}
	if err := approval.CheckPossible(plan.Changes); err != nil {
		return stalled(v1alpha1.ReasonInvalidSpec, "this update cannot succeed, and was not sent. To keep the resource, undo the edit: %v",
			err), nil
	}
	where := "See status.plan"
	if slices.ContainsFunc(plan.Changes, diff.IsCut) {
		where = "status.plan leaves part of it out; see all with cairn approve --full"
	}
	if plan.Purpose == v1alpha1.PlanDelete {
		where = strings.TrimPrefix(retainAdvice, ". ") + ". Or see status.plan"
	}
	// The command must not be cut off.
	end := fmt.Sprintf(" %s, then: %s", where, command)
	what := "waiting for approval to " + describePlan(plan) + firstCauseNote(p)
	start := strings.Join(append([]string{what}, choices(p.object, plan)...), ". ") + "."
	return stalled(v1alpha1.ReasonAwaitingApproval, "%s%s", report.Cut(start, report.MaxMessage-len(end)-len("...")), end), nil
}

func approveCommand(id resolve.ID, plan *v1alpha1.Plan) string {
	return annotateCommand(id, v1alpha1.AnnotationApprove, approval.Value(plan, approval.Whole))
}

func annotateCommand(id resolve.ID, annotation, value string) string {
	kind := strings.ToLower(id.Kind)
	if _, inCatalog := catalog.Find(id.Kind); id.Kind == v1alpha1.KindStack {
		kind += "." + v1alpha1.Group
	} else if !inCatalog {
		// By itself, a name such as Service means Kubernetes' own kind.
		kind += "." + v1alpha1.BlueprintGroup
	}
	return fmt.Sprintf("kubectl annotate -n %s %s/%s --overwrite %s=%s", id.Namespace, kind, id.Name, annotation, value)
}

// describePlan completes the sentence "approve a plan to ...".
func describePlan(plan *v1alpha1.Plan) string {
	var names, risks []string
	for _, change := range plan.Changes {
		names = append(names, cmp.Or(change.ID, change.Resource))
		if change.OldResource != "" && !isRecovery(plan) {
			risks = append(risks, describeRisk(change))
		}
		if weakening, weakens := strings.CutPrefix(change.Note, templates.NoteProtected); weakens {
			risks = slices.Insert(risks, 0, weakening)
		}
	}
	switch {
	case plan.Purpose == v1alpha1.PlanDelete:
		return report.Cut(describeDeletion(plan), report.MaxCause)
	case plan.Purpose == v1alpha1.PlanSkipRollback:
		return "finish the rollback without " + printable.Few(names) + ", which may then differ from the template"
	case plan.Purpose == v1alpha1.PlanAbandon:
		return "delete the stack and leave " + cmp.Or(printable.Few(names), "what remains") + " in AWS, unmanaged"
	case plan.Purpose == v1alpha1.PlanReimport:
		return "bring " + printable.Few(names) + " back under management: delete the failed stack, keep its resources, and import" +
			describeImport(plan.Changes)
	case plan.Purpose == v1alpha1.PlanImport:
		return "import " + printable.Few(names) + describeImport(plan.Changes)
	case len(risks) > 0:
		return report.Cut(printable.Few(risks), report.MaxCause)
	case slices.ContainsFunc(plan.Changes, func(c v1alpha1.Change) bool { return c.Note == templates.NoteLostTrust }):
		return "stop a role from trusting some who may assume it now. If another cluster's pods still need it, " +
			"an administrator can add that cluster to the Account's workloadIdentity.irsa.extraIssuers"
	case plan.Purpose == v1alpha1.PlanSetPassword:
		return "give " + printable.Few(names) + " the new password that is in its secret"
	case slices.ContainsFunc(plan.Changes, templates.RenewsPassword):
		return "make a new password or secret value"
	case plan.Purpose == v1alpha1.PlanRevertDrift:
		return "revert drift in " + printable.Few(names)
	default:
		return "update the stack, which replaces nothing"
	}
}

var (
	riskVerbs = map[v1alpha1.ChangeAction]string{
		v1alpha1.ActionReplace: "replace", v1alpha1.ActionMayReplace: "possibly replace", v1alpha1.ActionRemove: "remove",
	}
	fates = map[v1alpha1.Fate]string{
		v1alpha1.FateDeleted: "deleted", v1alpha1.FateRetained: "kept", v1alpha1.FateSnapshotted: "deleted after a snapshot",
	}
)

func describeRisk(change v1alpha1.Change) string {
	text := riskVerbs[change.Action] + " " + cmp.Or(change.ID, change.Resource)
	var causes []string
	for _, property := range change.Properties {
		if property.Replaces != "" {
			causes = append(causes, property.Name)
		}
	}
	if len(causes) > 0 {
		text += " because of " + printable.Few(causes)
	}
	return text + " (the old one is " + fates[change.OldResource] + ")"
}

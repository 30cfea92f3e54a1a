package resource

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

// maxDecisions is more than any pass needs: read, conclude, survey, plan, read and write, each with its prerequisites.
const maxDecisions = 24

// choose takes one step, and then chooses again unless that step has ended the pass. The whole order is in this file:
// updateFacts, then firstPrerequisite, then decide.Next, and last the safeguards of the step for its action.
func choose(p *pass) (result, error) {
	if p.decisions++; p.decisions > maxDecisions {
		return nil, errors.New("the pass did not come to an end")
	}
	if err := updateFacts(p); err != nil {
		return nil, err
	}
	if step := firstPrerequisite(p); step != nil {
		return inOrder{step, localStep(choose)}, nil
	}
	action := decide.Next(p.facts)
	step := stepFor(action)
	if step == nil {
		return nil, fmt.Errorf("no step for the action %q", action)
	}
	return inOrder{safeguarded(p, action, step), localStep(choose)}, nil
}

// updateFacts works out again those that the last step may have changed.
func updateFacts(p *pass) error {
	if operation := p.status.Operation; operation != nil {
		p.facts.Call = p.memo.callState(operation, p.now, p.scale)
	}
	if err := fitToStack(p); err != nil {
		return err
	}
	p.facts.Inputs = inputs(p)
	p.facts.Doubtful = isDoubtful(p)
	noteProtection(p)
	return nil
}

// firstPrerequisite returns the first step that must be taken before any decision, or nil.
func firstPrerequisite(p *pass) result {
	for _, due := range []func(*pass) result{
		readForOutputs, // The secrets that outputs must not show.
		tendPasswords,  // Which version of its secret a database has.
		followOrigin,   // The snapshot that the template must name.
		dueSurvey,      // What the last operation has left in AWS.
		dueImportCheck, // Whether the stack may be purged.
		dueHeldCheck,   // Whether the stack has the resource that the spec adopts.
		dueRecall,      // What an adopted resource has, if an edit may replace it and its import recorded nothing.
	} {
		if step := due(p); step != nil {
			return step
		}
	}
	return nil
}

// safeguarded puts before an action's step what needs more than the facts. Each may hold the step back, and the first listed runs first.
func safeguarded(p *pass, action decide.Action, step result) result {
	for _, safeguard := range slices.Backward([]func(*pass, decide.Action, result) result{
		withPurge,       // Leave to purge, and emptying buckets.
		withOrder,       // The pending changes of dependencies.
		aroundPasswords, // The versions that a write gives a database.
	}) {
		step = safeguard(p, action, step)
	}
	return step
}

func withOrder(_ *pass, action decide.Action, step result) result {
	if !decide.SendsEdit(action) {
		return step
	}
	return inOrder{localStep(keepOrder), step}
}

func isDoubtful(p *pass) bool {
	return p.now.Before(p.memo.trustFrom) && decide.Baseline(p.facts.Stack) != p.memo.inherited
}

// inputs digests everything whose change ends a back-off.
func inputs(p *pass) string {
	fingerprint := ""
	if p.deployment != nil {
		fingerprint = p.deployment.Fingerprint
	}
	generations := fmt.Sprint(p.object.Generation, p.placement.Account.Generation)
	annotations := p.object.Annotations
	// An ignored warning stops no retry. With none, the digest is as the first release made it.
	requests := annotations[v1alpha1.AnnotationReconcileAt] + resolve.IgnoredWarnings(p.world, p.object)
	return stored.ShortDigest(fingerprint, generations, requests, annotations[v1alpha1.AnnotationApprove])
}

// stepFor returns the first step of an action. One that starts an operation is local: it only describes the request,
// which begin saves and then sends.
func stepFor(action decide.Action) result {
	switch action {
	case decide.Read:
		return awsStep(readAfresh)
	case decide.ConcludeSuccess:
		return localStep(concludeSuccess)
	case decide.ConcludeFailure:
		return awsStep(concludeFailure)
	case decide.Forget:
		return localStep(forgetOperation)
	case decide.GiveUpCreate:
		return localStep(giveUpCreate)
	case decide.FindSnapshot:
		return awsStep(findSnapshot)
	case decide.PlanUpdate:
		return awsStep(planUpdate)
	case decide.PlanPassword:
		return localStep(planPassword)
	case decide.PlanRecreate:
		return localStep(planRecreate)
	case decide.PlanRecovery:
		return awsStep(planRecovery)

	case decide.Create:
		return localStep(create)
	case decide.CreatePlaceholder:
		return localStep(createPlaceholder)
	case decide.Import:
		return localStep(importResource)
	case decide.Update:
		return inOrder{localStep(forgetTerminationProtection), localStep(update)}
	case decide.SetPassword:
		return localStep(setPassword)
	case decide.RollBack:
		return localStep(rollBack)
	case decide.SkipRollback:
		return localStep(skipRollback)
	case decide.Abandon:
		return localStep(abandon)
	case decide.CleanUp, decide.Delete:
		return localStep(removeStack)
	case decide.SetDeletionPolicy:
		return awsStep(setDeletionPolicy)

	case decide.Protect:
		return awsStep(recordProtect)
	case decide.PlanDeletion:
		return awsStep(planDeletion)
	case decide.ReadDeletionProtection:
		return awsStep(readDeletionProtection)
	case decide.LiftDeletionProtection:
		return localStep(liftDeletionProtection)
	case decide.DeletionProtected:
		return localStep(reportDeletionProtected)

	case decide.Consent:
		return awsStep(consent)
	case decide.Relocate:
		return localStep(relocate)
	case decide.Dispute:
		return awsStep(dispute)
	case decide.Conflict:
		return localStep(reportConflict)
	case decide.Settle:
		return localStep(settle)
	case decide.Wait:
		return localStep(waitForStack)
	case decide.BackOff:
		return localStep(backOff)
	case decide.AwaitApproval:
		return localStep(awaitApproval)
	case decide.AwaitQuota:
		return localStep(awaitQuota)
	case decide.Blocked:
		return localStep(reportBlocked)
	case decide.Suspend:
		return localStep(reportSuspended)
	case decide.Disown:
		return localStep(disown)
	case decide.NothingToAdopt:
		return localStep(nothingToAdopt)
	case decide.InUse:
		return localStep(reportInUse)
	case decide.Unprotected:
		return localStep(reportUnprotected)
	case decide.Retain:
		return inOrder{localStep(warnIfOutranked), localStep(retain)}
	case decide.Release:
		return localStep(release)
	default:
		return nil
	}
}

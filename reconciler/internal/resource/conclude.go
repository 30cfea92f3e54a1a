package resource

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/stored"
)

// concludeSuccess ends an operation that did what it was sent to do.
func concludeSuccess(p *pass) (result, error) {
	operation, stack := p.status.Operation, p.facts.Stack
	if stack != nil && (cleanupFailed(stack) || mayStillHold(operation)) {
		return inOrder{awsStep(findLeftBehind), localStep(noteSuccess)}, nil
	}
	leaveBehind(p, operation.Leaves)
	return noteSuccess(p)
}

func noteSuccess(p *pass) (result, error) {
	operation, known := *p.status.Operation, p.status.Stack
	followed := p.memo.call.accepted
	oweSurveyOfSuccess(p)
	noteRevisionRuns(p, operation)
	endOperation(p, v1alpha1.ResultSucceeded)
	p.status.Plan = nil
	switch operation.Type {
	case v1alpha1.OperationDelete:
		// The view saw the stack go, which is as good as a read.
		p.facts.Fresh = p.facts.Fresh || followed
		known.Status = string(cfn.StatusDeleteComplete)
	case v1alpha1.OperationCleanUp:
		forgetStack(known)
		known.ChangeSet = ""
		noteRepair(p.status.Failure, operation.Type, v1alpha1.OperationCreate)
	case v1alpha1.OperationRollBack:
		noteRepair(p.status.Failure, operation.Type, v1alpha1.OperationUpdate)
	case v1alpha1.OperationSetPolicy:
		p.status.Failure = nil
	case v1alpha1.OperationImport:
		// CloudFormation does not compare an imported resource with its template, and Cairn may not have been able to.
		requestDriftCheck(p)
		known.References, known.Reimport, known.ChangeSet = operation.References, nil, ""
		p.status.Failure = nil
	default:
		if meta.IsStatusConditionTrue(p.status.Conditions, v1alpha1.ConditionDrifted) {
			requestDriftCheck(p)
			p.status.Drift.Reverted = operation.Type == v1alpha1.OperationRevertDrift
		}
		known.References = operation.References
		p.status.Failure = nil
	}
	return done{}, nil
}

// noteRepair hands the back-off of a repair that has now worked to the operation that needed it. Otherwise that
// operation would be tried again at once, fail, and need the repair again.
func noteRepair(failure *v1alpha1.Failure, repair, repaired v1alpha1.OperationType) {
	if failure == nil {
		return
	}
	if failure.Operation == repair {
		failure.Operation = repaired
		failure.Message = cmp.Or(failure.FirstCause, "the last attempt failed") + ". That has now been undone. " + retryAdvice
	}
	failure.FirstCause = ""
}

// concludeFailure ends an operation that AWS began and could not finish.
func concludeFailure(ctx context.Context, p *pass, aws cloud) (result, error) {
	operation := *p.status.Operation
	failures, err := stackFailures(ctx, p.facts.Stack, aws)
	if err != nil {
		return nil, err
	}
	recoverFirstCause(ctx, p, aws, operation.Type)
	listForHolder(ctx, p, aws, failures[0].Reason)
	leaveBehind(p, uncleaned(ctx, p, aws, failures))
	if denied := deniedReplacements(p, operation, failures); len(denied) == 0 {
		noteFailure(p, operation.Type, operation.Inputs, "", causeOf(ctx, p, aws, operation, failures[0]))
		noteOwnFailure(p, operation)
	} else if err := proposeDenied(ctx, p, aws, denied); err != nil {
		return nil, err
	}
	oweSurvey(p)
	endOperation(p, v1alpha1.ResultFailed)
	// What is stuck may differ from one try to the next, and an approval covers only what it listed.
	if plan := p.facts.Plan(); plan != nil && isRecovery(plan) {
		return awsStep(planRecovery), nil
	}
	return done{}, nil
}

// stackFailures falls back on the stack's own reason where its events may not be read.
func stackFailures(ctx context.Context, stack *cfn.Stack, aws cloud) ([]cfn.Failure, error) {
	failures, err := aws.Failures(ctx, stack.ID)
	if cfn.IsOutage(err) {
		return nil, &awsError{"a read of the stack's events", err}
	}
	if len(failures) == 0 {
		failures = []cfn.Failure{{Reason: strings.TrimSpace(string(stack.Status) + " " + stack.Reason)}}
	}
	return failures, nil
}

// causeOf is the first failing resource's own reason. It is withheld if it may quote a secret that Cairn no longer knows.
func causeOf(ctx context.Context, p *pass, aws cloud, operation v1alpha1.Operation, failure cfn.Failure) string {
	removes := operation.Type == v1alpha1.OperationDelete || operation.Type == v1alpha1.OperationCleanUp
	known := p.memo.call.hadSecrets || p.deployment != nil && p.deployment.Fingerprint == operation.Fingerprint
	undoing := operation.Type == v1alpha1.OperationRollBack
	if !removes && (!known || undoing || !knowsDeployedSecrets(p)) && mayHaveSentSecrets(p) {
		return withheld(p, "an earlier value of a Secret", failure.Reason)
	}
	cause := withoutSecrets(ctx, p, aws, failure.Reason)
	if failure.LogicalID != "" && failure.LogicalID != stored.MainResource {
		cause = failure.LogicalID + ": " + cause
	}
	return cause
}

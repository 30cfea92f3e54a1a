package resource

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

// sender makes the call that starts an operation.
type sender func(ctx context.Context, aws cloud, token string) error

// begin starts one operation. It is saved in status before it is sent, so that a crash or a lost reply can never hide
// it, and that save fails if the object has changed since the decision.
func begin(p *pass, operation v1alpha1.Operation, send sender) result {
	operation.Baseline, operation.Inputs = decide.Baseline(p.facts.Stack), p.facts.Inputs
	if p.resolution != nil && sendsSpec(p, operation) {
		operation.Revision = p.resolution.Revision
	}
	if lacksOutline(p, operation) {
		return inOrder{awsStep(readOutline), localStep(func(p *pass) (result, error) { return saveAndSend(p, operation, send), nil })}
	}
	return saveAndSend(p, operation, send)
}

func saveAndSend(p *pass, operation v1alpha1.Operation, send sender) result {
	rememberSent(p, operation)
	operation.OperationSummary = summarise(p, operation)
	if old := p.unsent; old != nil && old.Type == operation.Type && old.Baseline == operation.Baseline && old.Inputs == operation.Inputs {
		// The shared worker has saved this very operation, so the lane need not.
		operation.Token, operation.StartedAt = old.Token, old.StartedAt
	} else {
		operation.Token, operation.StartedAt = "cairn-"+strings.ToLower(rand.Text()), metav1.NewTime(p.now)
	}
	p.status.Operation = &operation
	if drift := p.status.Drift; drift != nil {
		// A check that is under way is of the old template, whose secrets may stand elsewhere.
		drift.DetectionID = ""
	}
	p.memo.call = call{token: operation.Token}
	setOutcome(p, progress(p))
	return inOrder{kubeStep(saveOperation), awsStep(func(ctx context.Context, p *pass, aws cloud) (result, error) {
		return sendOperation(ctx, p, aws, send)
	})}
}

func saveOperation(ctx context.Context, p *pass, k kube) (result, error) {
	next, err := saveStatus(ctx, p, k)
	if err != nil {
		p.discardStatus()
	}
	return next, err
}

func sendOperation(ctx context.Context, p *pass, aws cloud, send sender) (result, error) {
	operation := *p.status.Operation
	if newDependencyIsGoing(p, operation) || sourceIsBack(p) {
		p.status.Operation = nil
		p.again(0)
		return postponed{}, nil
	}
	if p.deployment != nil {
		aws.Pace(p.status.Stack.Name, p.deployment.Pace())
		rememberGiven(p)
		p.memo.call.hadSecrets = p.deployment.HasSecrets()
	}
	p.memo.call.knewSecrets = knowsDeployedSecrets(p)
	err := send(ctx, aws, operation.Token)
	noteReply(p, err)
	switch class := cfn.ClassOf(err); class {
	case "", cfn.Throttled, cfn.Unavailable:
		// Without a reply, only the stack can show whether the operation began.
		return localStep(readView), nil
	case cfn.AlreadyExists, cfn.TokenUsed, cfn.Busy, cfn.NotFound, cfn.NoChanges:
		// The view was behind, or an earlier try of this request got through.
		if _, err := readAfresh(ctx, p, aws); err != nil {
			return nil, err
		}
		if class != cfn.NoChanges || decide.Baseline(p.facts.Stack) != operation.Baseline {
			return done{}, nil
		}
	case cfn.BadCredentials:
		// AWS never looked at the request, so the same operation can be sent again.
		p.memo.call.visibleBy = time.Time{}
		return nil, &awsError{aRequest, err}
	default:
	}
	moveToHistory(p, v1alpha1.ResultRefused)
	recoverFirstCause(ctx, p, aws, operation.Type)
	noteRefusal(p, operation.Type, err)
	return localStep(backOff), nil
}

const aRequest = "a request"

// newDependencyIsGoing is true if the operation would begin to use an object that is being deleted. It runs after the
// operation is saved, so either this pass sees that deletion, or the deletion sees this operation and waits.
func newDependencyIsGoing(p *pass, operation v1alpha1.Operation) bool {
	return slices.ContainsFunc(operation.References, func(id resolve.ID) bool {
		object, _ := p.world.Object(id)
		return !slices.Contains(p.status.Stack.References, id) && (object == nil || object.DeletionTimestamp != nil)
	})
}

func noteReply(p *pass, err error) {
	lag := unknownLag
	p.memo.unanswered = nil
	switch cfn.ClassOf(err) {
	case "":
		lag, p.memo.call.accepted = acceptedLag, true
		announceTakeover(p)
		// AWS took the request, so the reading that it rested on was not a stale one.
		p.memo.trustFrom = time.Time{}
	case cfn.Unavailable, cfn.BadCredentials:
		p.memo.unanswered, p.memo.unansweredInputs = err, p.status.Operation.Inputs
	default:
	}
	if errors.Is(err, context.Canceled) {
		// The request was given up early, and may still be on its way.
		lag *= 2
	}
	p.now = p.clock.Now()
	p.memo.call.visibleBy = p.now.Add(p.scale.Of(lag))
}

func forgetOperation(p *pass) (result, error) {
	if p.facts.Call == decide.CallNotSent {
		p.unsent = p.status.Operation
	} else if p.facts.Stack == nil || decide.Baseline(p.facts.Stack) != p.status.Operation.Baseline {
		oweSurvey(p)
	}
	dropOperation(p)
	return done{}, nil
}

// endOperation is for one whose end has been seen.
func endOperation(p *pass, result v1alpha1.OperationResult) {
	moveToHistory(p, result)
	p.memo.call, p.memo.unanswered = call{}, nil
}

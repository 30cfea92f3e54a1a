package resource

import (
	"context"
	"strings"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/templates"
)

const (
	eventNotEmptied = "NotEmptied"
	// tagStackID is one that CloudFormation puts on what it makes, and that nobody else can write.
	tagStackID = "aws:cloudformation:stack-id"
)

// emptying is what this process has found of the buckets that go with a purged stack. It starts over if the stack, the
// object or its Account changes.
type emptying struct {
	baseline, inputs string
	// held are the logical IDs of the stack's buckets.
	held   []string
	former formerBuckets
	// removed counts what has been taken out of them.
	removed int
}

// findBuckets goes by the deployed template, so a bucket that its author retains keeps its contents.
func findBuckets(ctx context.Context, p *pass, aws cloud) (result, error) {
	if baseline := decide.Baseline(p.facts.Stack); p.memo.emptying.baseline != baseline || p.memo.emptying.inputs != p.facts.Inputs {
		deployed, err := deployedTemplate(ctx, p.facts.Stack, aws)
		if err != nil {
			return nil, err
		}
		held, err := templates.BucketsToEmpty(deployed.Template)
		if err != nil {
			return nil, err
		}
		p.memo.emptying = emptying{baseline: baseline, inputs: p.facts.Inputs, held: held}
	}
	return awsStep(findFormerBuckets), nil
}

// clearBuckets does a few seconds' work, and ends the pass with a request for another until the stack can be deleted.
func clearBuckets(ctx context.Context, p *pass, aws cloud) (result, error) {
	if len(p.memo.emptying.held)+len(p.memo.emptying.former.left) == 0 {
		return done{}, nil
	}
	if !ownsTerminationProtection(p) {
		// Someone else's would stop the deletion only after the contents had gone. AWS is left to refuse it.
		if guarded, err := aws.HasTerminationProtection(ctx, p.facts.Stack.ID); err != nil {
			return nil, &awsError{readingTheStack, err}
		} else if guarded {
			return done{}, nil
		}
	}
	// Adopters are looked for last, since the steps before can stall for days.
	return inOrder{kubeStep(confirmUnchanged), awsStep(emptyBuckets), awsStep(spareAdopted), awsStep(removeFormerBucket)}, nil
}

func emptyBuckets(ctx context.Context, p *pass, aws cloud) (result, error) {
	stack, held, tagged := p.facts.Stack, p.memo.emptying.held, recordsPurge(p)
	if len(held) == 0 {
		return done{}, nil
	}
	emptied, err := aws.EmptyBuckets(ctx, cfn.Emptying{StackID: stack.ID, LogicalIDs: held, IsOwn: func(tags map[string]string) bool {
		// Cairn's tag is on just the buckets that the stack deletes, so a stale template cannot mislead. A stack that Purge came
		// too late for has only CloudFormation's.
		return tags[stored.TagPurge] == stack.Name || !tagged && tags[tagStackID] == stack.ID
	}})
	p.memo.emptying.removed += emptied.Removed
	switch {
	case cfn.IsOutage(err):
		return nil, &awsError{"a request to empty a bucket", err}
	case cfn.ClassOf(err) == cfn.AccessDenied && !tagged:
		// Someone may have emptied it by hand, which only the deletion can show.
		p.warn(eventNotEmptied, "the stack could no longer be given the policy Purge, so Cairn has no right to empty its buckets")
	case err != nil:
		return stallEmptying(ctx, p, aws, err), nil
	case !emptied.Done:
		return goOnEmptying(p), nil
	case len(emptied.Foreign) > 0:
		p.warn(eventNotEmptied, "the tags of the bucket with the name of "+printable.Few(emptied.Foreign)+" are not this stack's, "+
			"so Cairn leaves its contents alone")
	}
	return done{}, nil
}

func goOnEmptying(p *pass) result {
	p.again(0)
	return working(v1alpha1.ReasonDeleting, "emptying the stack's buckets: %d versions and uploads removed", p.memo.emptying.removed)
}

func stallEmptying(ctx context.Context, p *pass, aws cloud, err error) result {
	reason, advice := v1alpha1.ReasonDeleteFailed, "Cairn tries again, and never overrides Object Lock"
	if cfn.ClassOf(err) == cfn.AccessDenied {
		reason = v1alpha1.ReasonAccessDenied
		advice = "An administrator can give the right with `cairn bootstrap --purge`, which reaches a bucket only while it has the tag " +
			stored.TagPurge + "=" + p.facts.Stack.Name
	}
	p.again(time.Minute)
	cause := strings.TrimRight(withoutSecrets(ctx, p, aws, err.Error()), ". ")
	return stalled(reason, "a bucket cannot be emptied: %s. %s%s", cause, advice, retainAdvice)
}

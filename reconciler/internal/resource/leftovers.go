package resource

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/leftover"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

const eventNotListed = "LeftoverNotListed"

// A Leftover that cannot be written holds its object up for about a minute and a half.
const (
	listingTries   = 10
	slowestListing = 15 * time.Second
)

// leftoverWriter is implemented by *leftover.Book.
type leftoverWriter interface {
	Record(context.Context, v1alpha1.LeftoverSpec) error
	Erase(context.Context, v1alpha1.LeftoverSpec) error
}

// tries is how the finding or the writing of an object's Leftovers has failed so far.
type tries struct {
	failures int
	// retryAt keeps passes that are woken for other reasons from using the tries up.
	retryAt time.Time
}

// fail counts a failure, and asks for another pass.
func (t *tries) fail(p *pass) {
	if !p.now.Before(t.retryAt) {
		t.retryAt = p.clock.Now().Add(p.scale.Of(min(time.Second<<min(t.failures, listingTries), slowestListing)))
		t.failures++
	}
	p.againAt(t.retryAt)
}

func (t *tries) isSpent() bool { return t.failures >= listingTries-1 }

// leftoverOf describes a thing that the object leaves in AWS. The caller may put in what it knows better, such as StackID.
func leftoverOf(p *pass, reason v1alpha1.LeftoverReason, awsType, id, message string) v1alpha1.LeftoverSpec {
	known := p.status.Stack
	return v1alpha1.LeftoverSpec{
		Type: awsType, ID: id, Reason: reason, Message: message, LeftAt: metav1.NewTime(p.now).Rfc3339Copy(),
		Account: known.Account, AccountID: known.AccountID, Region: known.Region, StackID: known.ID,
		Cluster: p.cluster, Object: p.id, ObjectUID: string(p.object.UID),
	}
}

// recordLeftovers is the step that writes Leftovers. If one fails, it ends the pass and asks for another, so it must come
// before whatever makes the object forget the things. After listingTries it says what goes unlisted, and goes on.
func recordLeftovers(left ...v1alpha1.LeftoverSpec) kubeStep {
	return func(ctx context.Context, p *pass, k kube) (result, error) {
		for i, spec := range left {
			err := k.leftovers.Record(ctx, spec)
			if err == nil {
				continue
			}
			if retriesListing(ctx, p, err) {
				return postponed{}, nil
			}
			warnNotListed(p, left[i:], err)
			break
		}
		p.memo.listing = tries{}
		return done{}, nil
	}
}

// eraseLeftover is for a thing that Cairn has deleted after all. If that keeps failing, the Leftover stays.
func eraseLeftover(spec v1alpha1.LeftoverSpec) kubeStep {
	return func(ctx context.Context, p *pass, k kube) (result, error) {
		if err := k.leftovers.Erase(ctx, spec); err != nil && retriesListing(ctx, p, err) {
			return postponed{}, nil
		}
		p.memo.listing = tries{}
		return done{}, nil
	}
}

// retriesListing counts a failed write of a Leftover and asks for another pass, unless it is time to go on without it.
func retriesListing(ctx context.Context, p *pass, err error) bool {
	if ctx.Err() == nil && (leftover.IsOff(err) || p.memo.listing.isSpent()) {
		return false
	}
	p.memo.listing.fail(p)
	return true
}

// recordRetained lists the object's stack. What an operation under way may leave is for the keeper of Leftovers to find.
func recordRetained(p *pass) (result, error) {
	if resolve.ReadyCondition(p.status.Conditions).Reason == v1alpha1.ReasonNotOwner {
		return done{}, nil
	}
	if p.status.Stack.Status == string(cfn.StatusDeleteComplete) {
		return recordUnsurveyed(p)
	}
	return recordStack(p, "applying its object's manifest again re-attaches it"), nil
}

// recordUnsurveyed is for an object that goes before the end of its stack has been read.
func recordUnsurveyed(p *pass) (result, error) {
	operation := p.status.Operation
	if p.status.Survey == nil && (operation == nil || operation.Type != v1alpha1.OperationDelete) {
		return done{}, nil
	}
	return recordStack(p, "its deletion had already been asked for, and cannot be stopped. Once that ends, Leftovers list what it kept"), nil
}

func recordStack(p *pass, message string) result {
	spec := leftoverOf(p, v1alpha1.LeftStackRetained, stored.StackType, p.status.Stack.Name, message)
	if spec.Survey = p.status.Survey; p.status.Operation != nil {
		spec.Survey = withSurvey(p, p.status.Operation.Leaves)
	}
	if spec.Survey != nil {
		spec.StackID = cmp.Or(spec.StackID, spec.Survey.StackID)
	}
	return recordLeftovers(spec)
}

func warnNotListed(p *pass, left []v1alpha1.LeftoverSpec, cause error) {
	names := make([]string, len(left))
	for i, spec := range left {
		names[i] = spec.Type + " " + spec.ID
	}
	message := fmt.Sprintf("no Leftover lists what stays in AWS account %s, %s: %s. Writing one failed: %v",
		left[0].AccountID, left[0].Region, printable.Few(names), cause)
	announceToAccountToo(p, report.Event{Warning: true, Reason: eventNotListed, Message: message})
}

// announceToAccountToo is for news that must outlast the namespace, which takes no Events once it is being deleted.
func announceToAccountToo(p *pass, event report.Event) {
	p.announce(event)
	name := p.status.Stack.Account
	account := &corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.KindAccount, Name: name, UID: p.world.AccountUID(name),
	}
	event.Message = p.id.String() + ": " + event.Message
	p.news = append(p.news, news{event, account})
}

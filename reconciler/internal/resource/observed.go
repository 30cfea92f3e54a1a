package resource

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
	"github.com/cairn-operator/cairn/templates"
)

// This file is the path of an object with spec.observe. It has no stack and no finalizer, and no step of it writes to AWS.

const eventMatchChanged = "MatchChanged"

// seeking is what this process remembers of an observed object.
type seeking struct {
	// last is what it has found. It wins over status, which loose RBAC lets a tenant write.
	last v1alpha1.Observed
	// since is when the present search by tags began.
	since time.Time
	// asked is the value of reconcile-at that was first seen at askedAt.
	asked   string
	askedAt time.Time
	// wasBlocked is set from an obstacle until a read has ended.
	wasBlocked bool
}

func (p *pass) observes() bool { return p.object.Spec.Observe != nil }

// followObserved takes the place of choose.
func followObserved(p *pass) (result, error) {
	p.placement = p.resolution.Placement
	if !resolve.HasStack(p.object) {
		keepObservedStatus(p)
	}
	if p.rendered != nil {
		report.SetWarnings(&p.status.Conditions, p.object.Generation, p.rendered.ObservationWarnings())
	}
	if p.blocked != nil {
		p.memo.seeking.wasBlocked = true
		return ended{p.blocked}, nil
	}
	l := newLookout(p)
	found, err := l.find()
	if err != nil {
		// A pass with nothing to say is not tidied up after, so the targets are repaired first.
		return inOrder{localStep(keepPublishing), localStep(func(*pass) (result, error) { return l.reportMiss(err) })}, nil
	}
	l.noteAnswered()
	if last := p.status.Observed; l.sought.Tags != nil && last.Sought == l.digest && last.Identifier != found.Identifier {
		p.warn(eventMatchChanged, fmt.Sprintf("%s: %s is gone, and %s has these tags. The outputs, and what refers to them, now follow that one",
			l.sought.Field(), last.Identifier, found.Identifier))
	}
	p.memo.seeking.last, p.memo.seeking.since = l.record(found), time.Time{}
	p.found, p.status.Observed = found, p.memo.seeking.last.DeepCopy()

	outputs, targets, refusal := p.rendered.Observation().Publish(found)
	keepServiceOutputs(p, outputs)
	if !maps.Equal(outputs, p.status.Outputs) {
		p.status.Outputs = outputs
	}
	p.status.Applied = new(p.resolution.Applied())
	if refusal != nil {
		return nil, refusal
	}
	return inOrder{publishTargets(targets), localStep(reportObserved)}, nil
}

// keepObservedStatus drops every field that only a stack has a use for. Someone else has written it, and no step may act on it.
func keepObservedStatus(p *pass) {
	old := *p.status
	*p.status = v1alpha1.ResourceStatus{
		ObservedGeneration: old.ObservedGeneration, Conditions: old.Conditions, Outputs: old.Outputs, Observed: old.Observed,
		Applied: old.Applied, LastHandledReconcileAt: old.LastHandledReconcileAt,
	}
	if last := p.memo.seeking.last; old.Observed == nil || last.Identifier != "" {
		p.status.Observed = last.DeepCopy()
	}
}

func soughtDigest(sought *templates.Sought, place templates.Place) string {
	text, _ := json.Marshal(sought) // Strings always encode.
	return stored.ShortDigest(string(text), place.AccountID, place.Region)
}

// miss is why nothing was found, where that is no failure.
type miss struct{ *report.Outcome }

func (m miss) Error() string { return m.Message }

// errPending says that the read which a pass needs has not ended. Its end brings another pass.
var errPending = errors.New("the read has not ended")

func (l *lookout) reportMiss(err error) (result, error) {
	p := l.p
	if errors.Is(err, errPending) {
		// What an earlier read has said stands until the next has ended, so that a restart writes nothing.
		if len(p.status.Conditions) > 0 && p.status.ObservedGeneration == p.object.Generation && !p.memo.seeking.wasBlocked {
			return postponed{}, nil
		}
		return working(v1alpha1.ReasonWaitingForAWS, "%s: Cairn is looking for it in AWS", l.sought.Field()), nil
	}
	l.noteAnswered()
	if missed, is := errors.AsType[miss](err); is {
		return ended(missed), nil
	}
	return nil, err
}

func reportObserved(p *pass) (result, error) {
	if p.unpublished != nil {
		return ended{p.unpublished}, nil
	}
	if note := unreadNote(p); note != "" {
		return ended{report.Ready(v1alpha1.ReasonAvailable, "it exists in AWS, but %s", note)}, nil
	}
	return ended{report.Ready(v1alpha1.ReasonAvailable, "it exists in AWS, and its outputs are published. Cairn only reads it")}, nil
}

// letObservedGo is for one that has the finalizer all the same. If it had a stack before spec.observe was added, that stays.
func letObservedGo(p *pass) (result, error) {
	p.world.SetDependencies(nil)
	if resolve.HasStack(p.object) {
		return retain(p)
	}
	return inOrder{kubeStep(unpublish), kubeStep(removeFinalizer), gone{}}, nil
}

// revision differs whenever the object's resource may have changed.
func (p *pass) revision() string {
	if p.found != nil {
		return p.found.Revision
	}
	return p.status.Stack.Revision
}

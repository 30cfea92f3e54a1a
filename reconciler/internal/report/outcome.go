// Package report is how every controller tells users what happened: conditions, Events, the log and the error counter.
package report

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// Outcome is what the condition Ready says.
type Outcome struct {
	// Condition is the one of Ready, Reconciling and Stalled that is true.
	Condition       string
	Reason, Message string
}

// Ready is for an object that is as its spec asks.
func Ready(reason, format string, args ...any) *Outcome {
	return &Outcome{v1alpha1.ConditionReady, reason, fmt.Sprintf(format, args...)}
}

// Working is for what ends by itself.
func Working(reason, format string, args ...any) *Outcome {
	return &Outcome{v1alpha1.ConditionReconciling, reason, fmt.Sprintf(format, args...)}
}

// Stalled is for what needs a person.
func Stalled(reason, format string, args ...any) *Outcome {
	return &Outcome{v1alpha1.ConditionStalled, reason, fmt.Sprintf(format, args...)}
}

// Blocked sums obstacles up. It returns nil if there are none.
func Blocked(obstacles resolve.Obstacles) *Outcome {
	switch summary := obstacles.Summary(); {
	case summary == nil:
		return nil
	case summary.Waits():
		return Working(summary.Reason, "%s", summary.Message)
	default:
		return Stalled(summary.Reason, "%s", summary.Message)
	}
}

// IsReady reports whether Ready is the condition that is true.
func (o *Outcome) IsReady() bool { return o != nil && o.Condition == v1alpha1.ConditionReady }

// IsStalled reports whether a person is needed.
func (o *Outcome) IsStalled() bool { return o != nil && o.Condition == v1alpha1.ConditionStalled }

// Apply sets the three kstatus conditions. Reconciling and Stalled are present only while they are true.
func (o *Outcome) Apply(conditions *[]metav1.Condition, generation int64) {
	for _, name := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled} {
		condition := metav1.Condition{
			Type: name, Status: metav1.ConditionTrue, Reason: o.Reason, Message: shown(o.Message, MaxMessage), ObservedGeneration: generation,
		}
		switch name {
		case o.Condition:
		case v1alpha1.ConditionReady:
			condition.Status = metav1.ConditionFalse
		default:
			meta.RemoveStatusCondition(conditions, name)
			continue
		}
		meta.SetStatusCondition(conditions, condition)
	}
}

// Event is one piece of news about an object.
type Event struct {
	Warning         bool
	Reason, Message string
}

// News returns the Event for a change in conditions: a new reason, or a new cause of a stall. It returns nil if there is none.
func News(before, after []metav1.Condition) *Event {
	old, now := resolve.ReadyCondition(before), resolve.ReadyCondition(after)
	stalled := meta.IsStatusConditionTrue(after, v1alpha1.ConditionStalled)
	switch {
	case now.Reason == v1alpha1.ReasonInternalError:
		// Reporter.Failed has announced it, in case status could not be written.
		return nil
	case now.Reason != old.Reason, stalled && now.Message != old.Message:
		return &Event{Warning: stalled, Reason: now.Reason, Message: now.Message}
	default:
		return nil
	}
}

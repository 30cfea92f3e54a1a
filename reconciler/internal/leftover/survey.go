package leftover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// Snapshotted is the reason of a LeftResource that stays only as a snapshot, until its name is known.
const Snapshotted = "it was deleted after a final snapshot, which stays until it is deleted in AWS"

// clockSlack is how far two of AWS's services may disagree on the time.
const clockSlack = time.Second

// ErrBehind means that a stack's events do not show the end of its operation yet.
var ErrBehind = errors.New("the stack's events do not show the end of its operation")

// Cloud is what a survey asks of AWS. *cfn.Session implements it.
type Cloud interface {
	Departures(ctx context.Context, stackID string, reading *cfn.Stack, since time.Time) (_ []cfn.Departure, current bool, _ error)
	Snapshots(ctx context.Context, awsType, source string) ([]cfn.Snapshot, error)
}

// Surveyor finds what a stack has left in AWS. It goes by the stack's events, which also show what no plan foretold.
type Surveyor struct {
	v1alpha1.Survey
	// Stack is the stack at rest, or nil if it has been deleted.
	Stack *cfn.Stack
	// Owner has what all the Leftovers share: where they are, and whose.
	Owner v1alpha1.LeftoverSpec
	// TookNoSnapshot is true if the deletion policy rules one out. It matters only where snapshots cannot be listed.
	TookNoSnapshot bool
	// LastTry makes do with what can be read now.
	LastTry bool
}

// Findings are the result of a survey. Their IDs may hold a secret, until Hide has been called.
type Findings struct {
	Left []v1alpha1.LeftoverSpec
	// Unread says why the events could not be read to their end, so that Left may lack something.
	Unread error
}

// Run returns an error only if another try may find more.
func (s Surveyor) Run(ctx context.Context, aws Cloud) (Findings, error) {
	departures, current, err := aws.Departures(ctx, s.StackID, s.Stack, s.Since.Time)
	if err == nil && !current {
		err = ErrBehind
	}
	if s.worthAnotherTry(err) {
		return Findings{}, err
	}
	found := Findings{Unread: err}
	if err != nil {
		departures = append(departures, s.expectedBeside(departures)...)
	}
	for _, d := range departures {
		switch {
		case services.Of(d.Type).OnlyInStack:
		case !d.Deleted:
			found.Left = append(found.Left, s.kept(d))
		case services.Of(d.Type).Snapshots != nil:
			snapshot, err := s.snapshotOf(ctx, aws, d)
			if err != nil {
				return Findings{}, err
			}
			found.Left = append(found.Left, snapshot...)
		}
	}
	return found, nil
}

// worthAnotherTry includes NotFound, which a stale read gives for a young stack.
func (s Surveyor) worthAnotherTry(err error) bool {
	return err != nil && !s.LastTry && cfn.ClassOf(err) != cfn.AccessDenied && cfn.ClassOf(err) != cfn.Invalid
}

// expectedBeside stands in for the events that could not be read.
func (s Surveyor) expectedBeside(seen []cfn.Departure) (missing []cfn.Departure) {
	during := cfn.StatusUpdateCompleteCleanupInProgress
	if s.Stack == nil {
		during = cfn.StatusDeleteInProgress
	}
	for _, r := range s.Expected {
		if !slices.ContainsFunc(seen, func(d cfn.Departure) bool { return d.Type == r.Type && d.PhysicalID == r.ID }) {
			missing = append(missing, cfn.Departure{
				Type: r.Type, PhysicalID: r.ID, Deleted: r.Reason == Snapshotted, During: during, Replaced: true,
				Began: s.Since.Time, Ended: s.Owner.LeftAt.Time,
			})
		}
	}
	return missing
}

func (s Surveyor) specOf(d cfn.Departure, reason v1alpha1.LeftoverReason, message string) v1alpha1.LeftoverSpec {
	spec := s.Owner
	spec.Type, spec.ID, spec.Resource, spec.StackID, spec.Survey = d.Type, d.PhysicalID, d.LogicalID, s.StackID, nil
	spec.Reason, spec.Message, spec.LeftAt = reason, message, metav1.NewTime(d.Ended).Rfc3339Copy()
	return spec
}

const deleteAdvice = ". Delete it in AWS once it is not needed, and then this Leftover"

func (s Surveyor) kept(d cfn.Departure) v1alpha1.LeftoverSpec {
	switch {
	case d.GaveUp:
		return s.specOf(d, v1alpha1.LeftDeleteFailed, "CloudFormation could not delete it, and gave up"+deleteAdvice)
	case d.During == cfn.StatusDeleteInProgress:
		return s.specOf(d, v1alpha1.LeftStackDeleted, "it was kept when its stack was deleted"+deleteAdvice)
	case isRollback(d):
		return s.specOf(d, v1alpha1.LeftRolledBack, "an operation that failed made it, and the rollback kept it"+deleteAdvice)
	case d.Replaced:
		return s.specOf(d, v1alpha1.LeftReplaced, "it was kept when an update replaced it"+deleteAdvice)
	default:
		return s.specOf(d, v1alpha1.LeftRemoved, "it was kept when an update took it out of the template"+deleteAdvice)
	}
}

func isRollback(d cfn.Departure) bool { return strings.Contains(string(d.During), "ROLLBACK") }

// snapshotOf returns the Leftover of a deleted resource's final snapshot, if it has one. No event names it.
func (s Surveyor) snapshotOf(ctx context.Context, aws Cloud, d cfn.Departure) ([]v1alpha1.LeftoverSpec, error) {
	facts := services.Of(d.Type).Snapshots
	listed, err := aws.Snapshots(ctx, d.Type, d.PhysicalID)
	if s.worthAnotherTry(err) {
		return nil, err
	}
	// The list is newest first. An older snapshot may be of an earlier resource with the same name.
	i := slices.IndexFunc(listed, func(one cfn.Snapshot) bool {
		inTime := one.Taken.IsZero() || one.Taken.After(d.Began.Add(-clockSlack)) && one.Taken.Before(d.Ended.Add(clockSlack))
		return inTime && (!facts.NamedForStack || strings.Contains(strings.ToLower(s.StackID), "/"+stored.StackOfSnapshot(one.Name)+"/"))
	})
	spec := s.specOf(d, v1alpha1.LeftFinalSnapshot, "")
	spec.Source = d.PhysicalID
	switch {
	case i >= 0:
		spec.ID, spec.Message = listed[i].Name, "it was taken as "+d.PhysicalID+" was deleted. This Leftover goes once it is deleted in AWS"
		if isRollback(d) {
			spec.Message = "an operation that failed made " + d.PhysicalID + ", and its rollback took this snapshot. " +
				"This Leftover goes once it is deleted in AWS"
		}
		if key := listed[i].Settings["KmsKeyId"]; key != "" {
			spec.Message += ". It can be restored only while the key " + key + " exists"
		}
	case err == nil, s.TookNoSnapshot, d.Unfinished:
		return nil, nil
	default:
		spec.ID = v1alpha1.UnknownSnapshot
		spec.Message = fmt.Sprintf("Cairn cannot list the snapshots of %s (%s). If it left one, this finds it: %s%[1]s",
			d.PhysicalID, cfn.ClassOf(err), facts.Find)
	}
	return []v1alpha1.LeftoverSpec{spec}, nil
}

// Hide passes each resource's ID through a function that takes secrets out, wherever the findings repeat it.
func (f Findings) Hide(hide func(id string) string) {
	for i := range f.Left {
		spec := &f.Left[i]
		id := &spec.ID
		if spec.Reason == v1alpha1.LeftFinalSnapshot {
			id = &spec.Source
		}
		shown := templates.Hidden
		if !templates.IDIsCredential(spec.Type) {
			shown = hide(*id)
		}
		if shown != *id {
			spec.Message = strings.ReplaceAll(spec.Message, *id, shown)
			spec.ID = strings.ReplaceAll(spec.ID, *id, shown)
			*id = shown
		}
	}
}

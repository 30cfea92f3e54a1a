package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/printable"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// maxNamed bounds the instances that status names for one state.
const maxNamed = 10

// states are in the order in which status lists them. The message names the instances of some, and counts the others.
var states = []struct {
	state v1alpha1.PendingState
	says  string
	named bool
}{
	{v1alpha1.PendingFailed, "", false},
	{v1alpha1.PendingNotReady, "no longer Ready", true},
	{v1alpha1.PendingUpdating, "updating", true},
	{v1alpha1.PendingTurn, "waiting for a turn", false},
	{v1alpha1.PendingWave, "waiting for a later wave", false},
	{v1alpha1.PendingPaused, "waiting for the pause to end", false},
	{v1alpha1.PendingAlreadyFailing, "with troubles of their own", true},
	{v1alpha1.PendingApproval, "awaiting approval", true},
	{v1alpha1.PendingSuspended, "suspended", true},
	{v1alpha1.PendingPassedOver, "passed over", true},
	{v1alpha1.PendingCreation, "not created yet", false},
	{v1alpha1.PendingDeletion, "being deleted", false},
}

// describe writes a rollout into a Blueprint's status.
func (r *rollout) describe(status *v1alpha1.BlueprintStatus) {
	status.Instances, status.Updated = int32(len(r.standings)), r.updated(r.standings)
	status.Running, status.Pending, status.Wave, status.Waves = r.running(), nil, 0, nil
	for _, each := range states {
		if in := r.in(each.state); len(in) > 0 {
			status.Pending = append(status.Pending, v1alpha1.PendingInstances{
				State: each.state, Count: int32(len(in)), Instances: names(in[:min(len(in), maxNamed)]),
			})
		}
	}
	if r.finished {
		status.StableRevision = r.revision
	} else if status.StableRevision == "" {
		// An earlier release began this rollout.
		status.StableRevision = status.Revisions[0].ID
	}
	if r.rules == nil {
		return
	}
	if r.wave < r.rules.Waves() {
		status.Wave = int32(r.wave + 1)
	}
	for wave := range r.rules.Waves() {
		members := r.where(func(s *standing) bool { return s.wave == wave })
		status.Waves = append(status.Waves, v1alpha1.WaveStatus{
			State: r.stateOf(wave, members), Instances: int32(len(members)), Updated: r.updated(members),
		})
	}
}

func (r *rollout) stateOf(wave int, members []*standing) v1alpha1.WaveState {
	proven := slices.ContainsFunc(members, func(s *standing) bool { return s.proves })
	switch {
	case wave == r.wave && r.stopped:
		return v1alpha1.WaveStopped
	case wave == r.wave:
		return v1alpha1.WaveOpen
	case wave > r.wave && (!proven || slices.ContainsFunc(members, func(s *standing) bool { return s.holdsWave })):
		return v1alpha1.WaveWaiting
	case proven:
		return v1alpha1.WaveDone
	default:
		return v1alpha1.WaveUnproven
	}
}

// runs returns the revision that an instance's stack runs, or "" if it has no stack that has worked.
func runs(s *standing) string {
	if stack := s.Status.Stack; s.Status.Blueprint == nil || stack != nil && stack.Status == string(cfn.StatusDeleteComplete) {
		return ""
	}
	return s.Status.Blueprint.AppliedRevision
}

func (r *rollout) updated(among []*standing) (n int32) {
	for _, s := range among {
		if runs(s) == r.revision {
			n++
		}
	}
	return n
}

func (r *rollout) running() (all []v1alpha1.RevisionCount) {
	counts := map[string]int32{}
	for _, s := range r.standings {
		counts[runs(s)]++
	}
	delete(counts, "")
	for revision, count := range counts {
		all = append(all, v1alpha1.RevisionCount{Revision: revision, Count: count})
	}
	slices.SortFunc(all, func(a, b v1alpha1.RevisionCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Revision, b.Revision))
	})
	if len(all) <= limits.Revisions {
		return all
	}
	other := v1alpha1.RevisionCount{Revision: "other"}
	for _, rare := range all[limits.Revisions-1:] {
		other.Count += rare.Count
	}
	return append(all[:limits.Revisions-1], other)
}

// kept returns the revisions that instances need and, as far as there is room, those that they may come to.
func (r *rollout) kept(status v1alpha1.BlueprintStatus, needed sets.Set[string]) []v1alpha1.BlueprintRevision {
	wanted := sets.New(status.StableRevision)
	for _, s := range r.standings {
		if follows := s.Status.Blueprint; follows != nil {
			wanted.Insert(follows.Revision, follows.AppliedRevision)
		}
	}
	room := limits.KeptRevisions
	if r.rules != nil {
		// An instance may have taken the last revision a moment before the edit, which the store has yet to show. So there
		// may be more of them than the edit was checked for, or one that nothing seems to follow.
		room = min(max(room, needed.Len()), limits.Revisions)
		if n := len(status.Revisions); n > 1 && !r.finished {
			wanted.Insert(status.Revisions[n-2].ID)
		}
	}
	keep := sets.New(status.Revision)
	for _, ids := range []sets.Set[string]{needed, wanted} {
		for _, revision := range slices.Backward(status.Revisions) {
			if ids.Has(revision.ID) && keep.Len() < room {
				keep.Insert(revision.ID)
			}
		}
	}
	return slices.DeleteFunc(status.Revisions, func(revision v1alpha1.BlueprintRevision) bool { return !keep.Has(revision.ID) })
}

// outcome is what Ready says, once status has been described. A pause is as the spec asks, so it is Ready: otherwise a tool
// that waits would time out, and might undo the pause.
func (r *rollout) outcome(kind string, status v1alpha1.BlueprintStatus) *report.Outcome {
	progress, details := r.progress(status), r.details()
	stalled := r.where(func(s *standing) bool {
		return s.state == v1alpha1.PendingNotReady && s.wave == r.wave && s.Status.Blueprint.Revision == r.revision &&
			meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionStalled)
	})
	switch failed := r.in(v1alpha1.PendingFailed); {
	case len(failed) > 0:
		return report.Stalled(v1alpha1.ReasonRolloutFailed, "%s. The rollout stopped at %s%s", progress, withCause(failed), details)
	case len(stalled) > 0 && len(r.in(v1alpha1.PendingWave)) > 0:
		return report.Stalled(v1alpha1.ReasonRolloutFailed, "%s. Later waves wait for %s%s", progress, withCause(stalled), details)
	case r.finished:
		return report.Ready(v1alpha1.ReasonAvailable, "serving the kind %s: %s%s", kind, progress, details)
	case r.rules.IsPaused() && len(r.in(v1alpha1.PendingUpdating)) == 0:
		return report.Ready(v1alpha1.ReasonRolloutPaused, "%s%s", progress, details)
	default:
		return report.Working(v1alpha1.ReasonRollingOut, "%s%s", progress, details)
	}
}

func (r *rollout) progress(status v1alpha1.BlueprintStatus) string {
	text := fmt.Sprintf("%d of %d instances run revision %s", status.Updated, status.Instances, r.revision)
	var others []string
	for _, running := range status.Running {
		if running.Revision != r.revision {
			others = append(others, fmt.Sprintf("%d on %s", running.Count, running.Revision))
		}
	}
	if len(others) > 0 {
		text += " (" + printable.Few(others) + ")"
	}
	if status.Wave > 0 && len(status.Waves) > 1 {
		text += fmt.Sprintf(", in wave %d of %d", status.Wave, len(status.Waves))
	}
	if r.rules.IsPaused() {
		text += ". The rollout is paused"
	}
	var unproven []string
	for i, wave := range status.Waves {
		if wave.State == v1alpha1.WaveUnproven && slices.ContainsFunc(status.Waves[i+1:], hasInstances) {
			unproven = append(unproven, fmt.Sprint(i+1))
		}
	}
	if len(unproven) > 0 {
		text += fmt.Sprintf(". Nothing proved the revision in wave %s, where no instance is Ready on it", printable.Few(unproven))
	}
	return text
}

func hasInstances(wave v1alpha1.WaveStatus) bool { return wave.Instances > 0 }

func (r *rollout) details() string {
	var parts []string
	for _, each := range states {
		in := r.in(each.state)
		if len(in) == 0 || each.says == "" {
			continue
		}
		part := fmt.Sprint(len(in), " ", each.says)
		if each.named {
			part += " (" + printable.Few(names(in)) + ")"
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	return ". " + strings.Join(parts, "; ")
}

func withCause(standings []*standing) string {
	first := standings[0]
	ready := resolve.ReadyCondition(first.Status.Conditions)
	cause := ready.Message
	if first.state == v1alpha1.PendingFailed && ready.Reason != first.Status.Failure.Reason {
		cause = first.Status.Failure.Message
	}
	return printable.Few(names(standings)) + ": " + report.Cut(strings.TrimSuffix(cause, "."), report.MaxCause)
}

func names(standings []*standing) []string {
	all := make([]string, len(standings))
	for i, s := range standings {
		all[i] = nameOf(s.Resource)
	}
	return all
}

func nameOf(instance *v1alpha1.Resource) string { return instance.Namespace + "/" + instance.Name }

func few(instances []*v1alpha1.Resource) string {
	all := make([]string, len(instances))
	for i, instance := range instances {
		all[i] = nameOf(instance)
	}
	return printable.Few(all)
}

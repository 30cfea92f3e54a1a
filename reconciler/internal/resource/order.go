package resource

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
)

// edit is the latest edit of an object that this process has seen, and since when.
type edit struct {
	generation int64
	settings   string
	seenAt     time.Time
	// confirmed is set once the API server has shown, after the pause, that no dependency has an edit still to be seen.
	confirmed bool
}

// noteEdit starts the pause of a new edit. Other objects can see a new generation, but must be told of any other edit.
func noteEdit(p *pass) {
	if slices.ContainsFunc(p.resolution.Obstacles, func(o resolve.Obstacle) bool { return o.Reason != v1alpha1.ReasonInvalidSpec }) {
		// What could not be read has not thereby been edited.
		return
	}
	generation, settings := p.object.Generation, p.resolution.SettingsDigest()
	if last := p.memo.edit; last.generation != generation || last.settings != settings {
		p.memo.edit = edit{generation: generation, settings: settings, seenAt: p.now}
	}
	if applied := p.status.Applied; applied != nil && applied.Generation == generation && applied.Settings != settings {
		// No object has this generation, so it counts as edited until the stack has the new settings.
		applied.Generation = 0
	}
}

// keepOrder comes before each step that sends a spec to AWS, and ends the pass if something else must come first.
func keepOrder(p *pass) (result, error) {
	if resolve.GoesAhead(p.object, p.object.Generation) {
		return localStep(awaitResume), nil
	}
	return inOrder{localStep(awaitResume), localStep(awaitPredecessors), localStep(awaitTurn), localStep(awaitOtherEdits)}, nil
}

// pauseEnd is when an edit stops waiting for others of the same apply.
func pauseEnd(p *pass) time.Time {
	pause := decide.Pause(p.deployment.Pace())
	// A scale that stretches polls and retries makes no apply take longer.
	return p.memo.edit.seenAt.Add(min(pause, p.scale.Of(pause)))
}

// awaitPredecessors holds an edited object while something that it depends on has a pending change. An object that nobody
// has edited goes on following Secrets and other objects' outputs.
func awaitPredecessors(p *pass) (result, error) {
	if len(p.dependencies) == 0 || !resolve.IsEdited(p.object) {
		return done{}, nil
	}
	paused := !p.now.Before(pauseEnd(p))
	// Each kind has a watch of its own, and one may be behind another. That is worth a read only where a stack could be harmed.
	confirms := paused && !p.memo.edit.confirmed && p.facts.Stack != nil
	all, err := resolve.Predecessors(p.world, p.resolution, func(other *v1alpha1.Resource) (bool, error) {
		if pending := resolve.HasPendingChange(p.world, other); pending || !confirms {
			return pending, nil
		}
		return p.world.HasUnseenEdit(other)
	})
	if err != nil {
		return nil, fmt.Errorf("looking for pending changes in what this refers to: %w", err)
	}
	if len(all) == 0 {
		p.memo.edit.confirmed = paused
		return done{}, nil
	}
	return holdEdit(p, "waiting for the pending change of "+nameFirst(all, p.id.Namespace)+
		". This spec is deployed once that change is made or undone"), nil
}

// nameFirst prefers a predecessor that is stalled, and then one that may not go on by itself.
func nameFirst(all []resolve.Predecessor, namespace string) string {
	i := slices.IndexFunc(all, func(one resolve.Predecessor) bool { return one.Stall() != "" })
	if i < 0 {
		i = slices.IndexFunc(all, func(one resolve.Predecessor) bool { return one.Holdup() != "" })
	}
	if i < 0 {
		return all[0].Name(namespace)
	}
	return all[i].Name(namespace) + ", which " + all[i].Holdup()
}

// awaitOtherEdits pauses for what the same apply may yet bring. Half an upgrade waits for its other half however long that takes.
func awaitOtherEdits(p *pass) (result, error) {
	misfit := findMisfit(p)
	switch until := pauseEnd(p); {
	case (len(p.dependencies) > 0 || misfit != nil) && resolve.IsEdited(p.object) && p.now.Before(until):
		p.againAt(until)
		return working(reasonsFor(p.object, "").underWay, "pausing for a moment, in case the same apply also edits related objects"), nil
	case misfit != nil:
		return holdEdit(p, misfit.String()), nil
	default:
		return done{}, nil
	}
}

// findMisfit is for a database, or for a group that is about to be replaced under one.
func findMisfit(p *pass) *resolve.Misfit {
	// The spec of a group with a pending change does not say which family AWS has.
	if misfit := resolve.MisfitOf(p.world, p.object); misfit != nil && !resolve.HasPendingChange(p.world, misfit.Group) {
		return misfit
	}
	if p.facts.Stack == nil || p.facts.Deployed().ReplaceFingerprint == p.deployment.ReplaceFingerprint || resolve.FamilyOf(p.object) == "" {
		return nil
	}
	for _, id := range p.world.Referrers(p.id) {
		// What cannot be read is left for AWS to refuse.
		if user, _ := p.world.Object(id); user != nil {
			if misfit := resolve.MisfitOf(p.world, user); misfit != nil && resolve.IDOf(misfit.Group) == p.id && misfit.HoldsGroup() {
				return misfit
			}
		}
	}
	return nil
}

func holdEdit(p *pass, why string) result {
	return working(v1alpha1.ReasonWaitingForReference, "%s. %s", why, goAheadAdvice(p))
}

func goAheadAdvice(p *pass) string {
	return "To deploy it now: " + annotateCommand(p.id, v1alpha1.AnnotationGoAhead, strconv.FormatInt(p.object.Generation, 10))
}

package plan

import (
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// noteRollout says, in the operator's words, when spec.rollout lets an instance have its Blueprint's latest revision. An
// entry shows what a Blueprint in the file comes to in the end, but keeps to the present revision of one that is not.
func (p *planner) noteRollout(e *entry, next *resolve.Resolution) {
	object, delay := next.Input.Object, next.Delay
	if delay == nil && resolve.IsInstance(object) {
		served, _ := p.live.Blueprint(object.Kind)
		edited, _ := p.after.Blueprint(object.Kind)
		if served != nil && edited != nil && edited.HasTurn == nil && isBehind(p.current(e.id), served, edited.Latest.Revision) {
			namespace, _ := p.after.Namespace(object.Namespace)
			delay = edited.DelayIn(namespace)
		}
	}
	if delay != nil {
		e.notef("%s", delay.Message)
	}
}

// isBehind is true for an instance whose stack runs another revision, or that may be made with one.
func isBehind(current *v1alpha1.Resource, served *resolve.Blueprint, revision string) bool {
	if current == nil || current.Status.Blueprint == nil || current.Status.Blueprint.AppliedRevision == "" {
		return served.Latest.Revision != revision || served.Stable != "" && served.Stable != revision
	}
	return current.Status.Blueprint.AppliedRevision != revision
}

// emptyWaves warns of each wave that a new revision would pass at once on its way to other instances, as it does when a
// label is misspelt. It needs the instances of every namespace.
func emptyWaves(file *bundle.Bundle, now live) (warnings []string) {
	after := file.World()
	for _, blueprint := range file.Blueprints() {
		served, _ := now.Blueprint(blueprint.Kind)
		edited, _ := after.Blueprint(blueprint.Kind)
		if served == nil || edited == nil || served.Latest.Revision == edited.Latest.Revision {
			continue
		}
		used, last := map[int]bool{}, 0
		for _, instance := range instancesOf(now, blueprint.Kind) {
			namespace, _ := after.Namespace(instance.Namespace)
			if namespace == nil {
				// Its wave is not known, and may be any.
				last = 0
				break
			}
			wave := edited.Rollout.WaveOf(namespace)
			used[wave], last = true, max(last, wave)
		}
		for wave := range last {
			if !used[wave] {
				warnings = append(warnings, fmt.Sprintf("Blueprint/%s: spec.rollout.waves[%d] selects no instance's namespace, "+
					"so nothing there will prove this edit before the later waves get it", blueprint.Name, wave))
			}
		}
	}
	return warnings
}

// lacksRoom says why the operator would refuse a Blueprint's edit for the number of revisions in use, or returns "".
func (p *planner) lacksRoom(blueprint *bundle.Blueprint) string {
	if served, _ := p.live.Blueprint(blueprint.Kind); served != nil {
		if err := blueprint.CheckRoom(served, instancesOf(p.live, blueprint.Kind)); err != nil {
			return err.Error()
		}
	}
	return ""
}

func instancesOf(now live, kind string) []*v1alpha1.Resource {
	return slices.DeleteFunc(slices.Clone(now.All()), func(object *v1alpha1.Resource) bool { return object.Kind != kind })
}

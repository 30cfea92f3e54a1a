package resolve

import (
	"cmp"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Dependencies returns what Resolve would find that an object waits for. It lets a World answer for other objects
// without resolving them whole.
func Dependencies(world World, object *v1alpha1.Resource, cluster string) ([]ID, error) {
	r, err := NewPreviewer(world, cluster).draft(object)
	if err != nil || r.Rendered == nil {
		return nil, err
	}
	err = r.findDependencies()
	return r.Dependencies, err
}

// findDependencies leaves out an object whose planned ARN will do, or may once that object exists.
func (r *resolver) findDependencies() error {
	around := &neighbours{world: r.world, of: r.Object}
	r.Dependencies = r.Rendered.Dependencies(func(need templates.Need) bool {
		if !need.PreferPlanned {
			return false
		}
		object := around.Get(need.Reference.Target())
		if object == nil {
			return true
		}
		_, obstacle, err := r.plannedARN(object, need)
		around.err = cmp.Or(around.err, err)
		return !hasNoPlannedARN(obstacle)
	})
	return around.err
}

// checkCycle looks only when a dependency is new. A cycle among deployed stacks holds nothing up.
func (r *resolver) checkCycle() *Obstacle {
	if !slices.ContainsFunc(r.Dependencies, func(id ID) bool { return !r.alreadyUses(id) }) {
		return nil
	}
	if r.previewer != nil && !slices.ContainsFunc(r.Dependencies, r.previewer.leadsToCycle) {
		return nil
	}
	self := IDOf(r.Object)
	around := &neighbours{world: r.world, of: r.Object}
	visible := slices.DeleteFunc(slices.Clone(r.Dependencies), func(id ID) bool { return around.Get(id) == nil })
	path := templates.FindCycle(self, func(id ID) []ID {
		if id == self {
			return visible
		}
		return r.world.Dependencies(id)
	})
	if path == nil {
		return nil
	}
	// An edit to any member may end the cycle, so a World that watches what is read must see each one read.
	observes := map[ID]bool{self: r.Object.IsObserved()}
	for _, member := range path[1 : len(path)-1] {
		observes[member] = around.Get(member).IsObserved()
	}
	message := templates.ExplainCycle(path, func(id ID) bool { return observes[id] })
	return &Obstacle{Reason: v1alpha1.ReasonReferenceCycle, Field: r.fieldNaming(path[1]), Message: message, Cycle: path}
}

func (r *resolver) fieldNaming(dependency ID) string {
	for _, need := range r.Rendered.Needs {
		if ref := need.Reference; ref.Key != reference.PlannedARN && Qualified(ref.Target(), r.Object) == dependency {
			return need.Field
		}
	}
	return "spec.dependsOn"
}

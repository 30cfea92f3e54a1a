package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

// findMoves gives each object of the file that takes over a live one's stack that one's status. From then on it is planned as an
// edit of that object, and what refers to it keeps its values. This must come before any object is resolved.
func (p *planner) findMoves() {
	claimants := map[id][]*v1alpha1.Resource{}
	successors := map[id]*v1alpha1.Resource{}
	for _, object := range p.live.All() {
		if from, moved := resolve.MovedFrom(object); moved && resolve.HasStack(object) {
			successors[from] = object
		}
	}
	for _, object := range p.file.Objects {
		if from, moved := resolve.MovedFrom(object.Resource); moved {
			claimants[from] = append(claimants[from], object.Resource)
		}
	}
	for _, object := range p.file.Objects {
		key := resolve.IDOf(object.Resource)
		from, moved := resolve.MovedFrom(object.Resource)
		if successor := successors[key]; successor != nil && !resolve.HasStack(object.Resource) && successor.Namespace == key.Namespace {
			// A rollback of a rename moves the stack back.
			from, moved = resolve.IDOf(successor), true
		}
		if moved {
			p.claim(object.Resource, from, claimants[from])
		}
	}
	for key, source := range p.sources {
		p.file.Object(key).Status = source.Status
	}
}

func (p *planner) claim(object *v1alpha1.Resource, from id, claimants []*v1alpha1.Resource) {
	key := resolve.IDOf(object)
	// The file may bring the old object's consent.
	source, _ := p.after.Object(from)
	if !resolve.HasStack(source) {
		return
	}
	placement, _, _ := resolve.Place(p.after, p.withAccountOf(source, object), p.file.Cluster)
	var refusal *resolve.Obstacle
	if placement != nil {
		refusal = resolve.CheckSource(object, placement, source)
	} else if !resolve.MayMove(source, key.Namespace) {
		refusal = resolve.NoConsent(from, key.Namespace)
	}
	if !resolve.HasWorked(object) {
		refusal = cmp.Or(refusal, resolve.CheckRivals(object, from, claimants))
	}
	switch {
	case refusal != nil:
		p.refusedMoves[key] = *refusal
	case !resolve.HasWorked(object):
		p.sources[key] = p.current(from)
		p.taken.Insert(from)
	}
}

// withAccountOf serves a user who may not read the Namespace. Where its annotation chooses the Account of both objects,
// the source's stack shows which that is.
func (p *planner) withAccountOf(source, object *v1alpha1.Resource) *v1alpha1.Resource {
	_, err := p.after.Namespace(object.Namespace)
	if !errors.Is(err, resolve.ErrUnknown) || source.Namespace != object.Namespace || source.Spec.Account != "" || object.Spec.Account != "" {
		return object
	}
	object = object.DeepCopy()
	object.Spec.Account = source.Status.Stack.Account
	return object
}

// noteMove completes the entry of an object in the file.
func (p *planner) noteMove(e *entry) {
	source := p.sources[e.id]
	if source == nil {
		if from, moved := resolve.MovedFrom(p.file.Object(e.id).Resource); moved && e.Action == create {
			e.notef("if %s has left its stack in AWS, this takes that over; if that stack was deleted, this stalls as StackMissing",
				resolve.NameFrom(from, e.Namespace))
		}
		return
	}
	if e.MovedFrom = new(resolve.IDOf(source)); slices.Contains([]action{update, unchanged}, e.Action) {
		e.Action = move
	}
	if !p.gone.Has(*e.MovedFrom) && source.DeletionTimestamp == nil {
		e.notef("it waits until %s is deleted, which hands the stack over", resolve.NameFrom(*e.MovedFrom, e.Namespace))
	}
}

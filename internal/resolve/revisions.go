package resolve

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates"
)

// Needed returns the IDs of the revisions that a Blueprint must keep, with the given one as its latest, for each instance
// to go on as it is. Instances that are passed over need none.
func (b *Blueprint) Needed(latest *templates.Blueprint, instances []*v1alpha1.Resource) sets.Set[string] {
	needed := map[string]*templates.Blueprint{latest.Revision: latest}
	need := func(id string) {
		if revision := b.Revisions[id]; revision != nil {
			needed[id] = revision
		}
	}
	// own holds the revision that each instance is rendered from while it has no turn.
	own := map[*v1alpha1.Resource]*templates.Blueprint{}
	for _, instance := range instances {
		follows := instance.Status.Blueprint
		if follows == nil || b.Rollout.PassesOver(instance.Namespace) {
			continue
		}
		id := follows.Revision
		need(id)
		if b.Rollout != nil && follows.AppliedRevision != "" {
			id = follows.AppliedRevision
			need(id)
			if applied := b.Revisions[id]; applied != nil {
				if successor := b.successorOf(instance, applied); successor != nil {
					need(successor.Revision)
				}
			}
		}
		if id != latest.Revision && needed[id] != nil {
			own[instance] = needed[id]
		}
	}
	if b.Rollout != nil {
		need(b.Stable)
	}
	for _, id := range slices.Sorted(maps.Keys(b.Revisions)) {
		if needed[id] == nil && hasOtherDefaults(b.Revisions[id], latest) && explainsDefaults(b.Revisions[id], needed, own) {
			need(id)
		}
	}
	return sets.KeySet(needed)
}

// hasOtherDefaults spares most revisions the look at every instance.
func hasOtherDefaults(revision, latest *templates.Blueprint) bool {
	now := latest.Schema().Properties
	for name, property := range revision.Schema().Properties {
		if _, kept := now[name]; kept && property.Default != nil && !reflect.DeepEqual(property.Default, now[name].Default) {
			return true
		}
	}
	return false
}

// explainsDefaults is true if the API server has written a default into an instance that only this revision shows to be
// one. Without the revision, the instance would seem to ask for a property that its own revision lacks.
func explainsDefaults(
	revision *templates.Blueprint, others map[string]*templates.Blueprint, own map[*v1alpha1.Resource]*templates.Blueprint,
) bool {
	for instance, follows := range own {
		for _, other := range others {
			instance = other.WithoutDefaults(instance, follows)
		}
		if revision.WithoutDefaults(instance, follows) != instance {
			return true
		}
	}
	return false
}

// CheckRoom refuses an edit under spec.rollout that could be kept only by dropping a revision which an instance needs.
// That instance could then deploy nothing until its turn, which a pause or a wave may put off for long.
func (b *Blueprint) CheckRoom(next *templates.Blueprint, instances []*v1alpha1.Resource) error {
	if b.Rollout == nil || b.Revisions[next.Revision] != nil || b.Needed(next, instances).Len() <= limits.KeptRevisions {
		return nil
	}
	return fmt.Errorf("instances still need %d earlier revisions, which is all that a Blueprint keeps. Undo this edit and let them "+
		"catch up, or list the namespaces that cannot in spec.rollout.passOver", limits.KeptRevisions)
}

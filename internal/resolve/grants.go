package resolve

import (
	"errors"
	"fmt"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// findOffers reads what each Blueprint's instance among the grants lets them reach, since the template depends on that.
func (r *resolver) findOffers() error {
	var offers map[int]map[string]string
	for i, grant := range r.Object.Spec.Grants {
		named := v1alpha1.ObjectReference{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name}
		if services.OfKind(grant.Kind).HasGrants() || checkName(named, "") != nil {
			continue
		}
		// A failure is met again when the grant's values are looked up.
		_, inCatalog := catalog.Find(grant.Kind)
		if kind, _ := r.world.Kind(grant.Kind); inCatalog && !kind.FromBlueprint || grant.Kind == v1alpha1.KindStack {
			continue
		}
		if offers == nil {
			offers = map[int]map[string]string{}
			r.Input, r.world = r.Input.WithOffers(offers), steadyWorld{r.world, map[ID]*v1alpha1.Resource{}}
		}
		var err error
		if offers[i], err = r.offerOf(named, grant.Access, fmt.Sprintf("spec.grants[%d]", i)); err != nil {
			return err
		}
	}
	return nil
}

// offerOf goes by what an instance's stack runs. For one that has yet to be made or updated, it goes by what it will.
func (r *resolver) offerOf(named v1alpha1.ObjectReference, level v1alpha1.Access, field string) (map[string]string, error) {
	blueprint, err := r.world.Blueprint(named.Kind)
	if err != nil && !errors.Is(err, ErrUnknown) {
		return nil, err
	}
	// Whatever keeps this object from the instance is reported when the grant's values are looked up.
	instance, _, err := r.referent(named, field)
	if err != nil {
		return nil, err
	}
	var offer map[string]string
	isBehind := false
	ref := reference.Reference{Source: reference.Object, Namespace: named.Namespace, Kind: named.Kind, Name: named.Name}
	ref.Key = stored.AccessOutputs
	switch {
	case instance != nil && r.world.Pending(r.Object.Namespace, ref):
		other, err := r.draftOf(instance)
		if err != nil {
			return nil, err
		}
		if other.Rendered != nil {
			offer = other.Rendered.Offered()
		}
	case instance != nil && HasWorked(instance):
		offer = instance.Status.Outputs
		follows := instance.Status.Blueprint
		isBehind = blueprint != nil && follows != nil && follows.AppliedRevision != blueprint.Latest.Revision
	}
	if blueprint == nil {
		return offer, nil
	}
	if offer == nil {
		offer = blueprint.Latest.Offered()
	}
	// A grant that the stack has follows its instance, also to nothing. A refusal would leave the old rights in AWS.
	_, isHeld := r.Object.Status.Outputs[stored.HeldGrant(Qualified(named, r.Object), level)]
	switch {
	case isHeld, stored.Reaches(offer, level):
	case !stored.Reaches(blueprint.Latest.Offered(), level):
		r.Obstacles.add(invalid(field, "the Blueprint %s lists nothing for %s in its spec.access; ask its author to, "+
			"or give a resource's own kind with arn: $(%s/OUTPUT)", blueprint.Name, level, named))
	case isBehind:
		r.Obstacles.add(waiting(field, "waiting for %s to run revision %s of its Blueprint, since %s reaches nothing in the one that it runs",
			named, blueprint.Latest.Revision, level))
	}
	return offer, nil
}

// steadyWorld gives each object as it was first read. A template that is made for one revision of an instance must not
// get the values of the next.
type steadyWorld struct {
	World
	read map[ID]*v1alpha1.Resource
}

func (w steadyWorld) Object(id ID) (*v1alpha1.Resource, error) {
	if object, seen := w.read[id]; seen {
		return object, nil
	}
	object, err := w.World.Object(id)
	if err == nil {
		w.read[id] = object
	}
	return object, err
}

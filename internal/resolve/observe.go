package resolve

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// checkMayObserve takes the place of allow.kinds, so that a namespace can read a kind that it may not make.
func checkMayObserve(account *Account, object *v1alpha1.Resource) *Obstacle {
	if object.Kind == v1alpha1.KindStack {
		name := object.Spec.Observe.Stack
		covers := func(pattern string) bool {
			matched, _ := path.Match(strings.ReplaceAll(pattern, "{namespace}", object.Namespace), name)
			return matched
		}
		if name == "" || slices.ContainsFunc(account.Spec.Allow.ObserveStacks, covers) {
			return nil
		}
		return notAllowed(templates.FieldObserve, "the Account %s does not allow observing the stack %.128s; "+
			"an administrator can add it to its spec.allow.observeStacks", account.Name, name)
	}
	for _, entry := range kindEntries(account.Spec.Allow.Observe) {
		if coversKind(entry, object) {
			return nil
		}
	}
	return notAllowed(templates.FieldObserve, "the Account %s does not allow observing the kind %s; "+
		"an administrator can add it to its spec.allow.observe", account.Name, object.Kind)
}

// CheckObserveKept refuses to add spec.observe to an object, or to take it away. The CRD does too, unless someone has edited it.
// earlier is the object before an edit, or nil if only its status can tell.
func CheckObserveKept(object, earlier *v1alpha1.Resource) *Obstacle {
	observes := object.Spec.Observe != nil
	switch {
	case observes && (HasStack(object) || earlier != nil && earlier.Spec.Observe == nil):
		return invalid(templates.FieldObserve, "it cannot be added to an object that exists; remove it, and observe with a new object")
	case !observes && (object.IsObserved() || earlier.IsObserved()):
		return invalid(templates.FieldObserve, "it cannot be removed; put it back, or delete the object and make a new one with spec.adopt")
	default:
		return nil
	}
}

// readAsObserved is true if a referent only observed when this object read it.
func (r *resolver) readAsObserved(ref reference.Reference) bool {
	return r.observedReferents[Qualified(ref.Target(), r.Object)]
}

// hasFound is true once an observed object has found what its present spec names.
func hasFound(object *v1alpha1.Resource) bool {
	return object.Status.Applied != nil && !IsEdited(object)
}

// isUnconfirmed is true for an observed object whose outputs are of something that it no longer finds, or no longer names.
func isUnconfirmed(object *v1alpha1.Resource) bool {
	lost := []string{v1alpha1.ReasonWaitingForResource, v1alpha1.ReasonAmbiguous}
	return object.IsObserved() && (IsEdited(object) || slices.Contains(lost, ReadyCondition(object.Status.Conditions).Reason))
}

// mayNotObserve is true for an observed object whose leave has been withdrawn. No stack, and no other
// namespace, may go on taking its last outputs.
func mayNotObserve(object *v1alpha1.Resource) bool {
	return object.IsObserved() && ReadyCondition(object.Status.Conditions).Reason == v1alpha1.ReasonNotAllowed
}

// MakerOf reads from a stack's or a resource's tags which object of a cluster made it.
func MakerOf(tags map[string]string, cluster string) (maker ID, found bool) {
	tags = stored.ReadTags(tags)
	maker = ID{Kind: tags[v1alpha1.TagKind], Namespace: tags[v1alpha1.TagNamespace], Name: tags[v1alpha1.TagName]}
	return maker, tags[v1alpha1.TagCluster] == cluster && maker.Namespace != ""
}

// MaySee reports whether a namespace may observe what an object of this cluster made. If that object is gone, only its own may.
func MaySee(world World, namespace string, maker ID) (bool, error) {
	if maker.Namespace == namespace {
		return true, nil
	}
	object, err := world.Object(maker)
	if err != nil {
		return false, err
	}
	return object != nil && !object.IsObserved() && templates.SharedWith(object, namespace), nil
}

// checkMakersShare keeps an observed object from passing on more than the makers of its resource allow. It goes by their present
// sharedWith, so a withdrawal counts even while the observed object is held up, and keeps its last outputs.
func (r *resolver) checkMakersShare(referent *v1alpha1.Resource, field string) (*Obstacle, error) {
	if referent.Status.Observed == nil {
		return nil, nil
	}
	for _, maker := range referent.Status.Observed.MadeBy {
		switch visible, err := MaySee(r.world, r.Object.Namespace, maker); {
		case visible, errors.Is(err, ErrUnknown):
		case err != nil:
			return nil, err
		default:
			return notAllowed(field, "%s observes what another namespace made, and that namespace does not share it with this one; "+
				"its owner can add %s to its object's spec.sharedWith", NameFrom(IDOf(referent), r.Object.Namespace), r.Object.Namespace), nil
		}
	}
	return nil, nil
}

// NotSharedWith is the obstacle to what MaySee refuses. Which namespace made it is not the observer's business.
func NotSharedWith(namespace, field string) Obstacles {
	return Obstacles{*notAllowed(field, "another namespace of this cluster made or adopted this, and does not share it; "+
		"its owner can add %s to its object's spec.sharedWith, and must apply that object again if it was deleted",
		namespace).because(NotShared)}
}

// CutsOff reports whether another object observes the resource that this one imports, and may no longer once that has its tags.
func CutsOff(object *v1alpha1.Resource, placement *Placement, identifier string, other *v1alpha1.Resource) bool {
	seen := other.Status.Observed
	return seen != nil && other.Kind == object.Kind && seen.Identifier == identifier && seen.AccountID == placement.AccountID &&
		(seen.Region == placement.Region || IsGlobal(object.Kind)) &&
		other.Namespace != object.Namespace && !templates.SharedWith(object, other.Namespace)
}

// IsGlobal is true of a kind whose resources have the same identifier in every region.
func IsGlobal(kind string) bool {
	entry, _ := catalog.Find(kind)
	t, found := catalog.ByType(entry.Type)
	return found && t.ARNTemplate != "" && !strings.Contains(t.ARNTemplate, "${Region}")
}

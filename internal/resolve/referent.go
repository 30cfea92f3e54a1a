package resolve

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// referent returns an object that this one may refer to, or why there is none. Both are nil if the World cannot tell.
// Across namespaces, a missing object and an unshared one read the same.
func (r *resolver) referent(named v1alpha1.ObjectReference, field string) (*v1alpha1.Resource, *Obstacle, error) {
	id := Qualified(named, r.Object)
	if misnamed := checkName(named, field); misnamed != nil {
		return nil, misnamed, nil
	}
	if obstacle, err := r.checkKind(id.Kind, field); obstacle != nil || err != nil {
		return nil, obstacle, err
	}
	object, err := r.world.Object(id)
	switch {
	case errors.Is(err, ErrUnknown):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case object != nil && templates.SharedWith(object, r.Object.Namespace):
		if obstacle, err := r.checkMakersShare(object, field); obstacle != nil || err != nil {
			return nil, obstacle, err
		}
		r.noteRead(object)
		return object, nil, nil
	case id.Namespace != r.Object.Namespace:
		return nil, notAllowed(field, "no object %s is shared with this namespace; "+
			"if there is one, its owner can add %s to its spec.sharedWith", id, r.Object.Namespace).because(NotShared), nil
	default:
		return nil, waiting(field, "waiting for %s/%s, which does not exist", id.Kind, id.Name), nil
	}
}

// checkName refuses what no object can be called, so that the messages which name a referent hold no other text.
func checkName(named v1alpha1.ObjectReference, field string) *Obstacle {
	switch {
	case len(validation.IsCIdentifier(named.Kind)) > 0:
		return invalid(field, "%.80q is not the name of a kind; write one such as SQSQueue", named.Kind)
	case len(validation.IsDNS1123Subdomain(named.Name)) > 0:
		return invalid(field, "no object can have the name %.80q; use its name in Kubernetes", named.Name)
	case named.Namespace != "" && len(validation.IsDNS1123Label(named.Namespace)) > 0:
		return invalid(field, "no namespace can have the name %.80q; correct it, or leave it out for this one", named.Namespace)
	default:
		return nil
	}
}

func (r *resolver) checkKind(name, field string) (*Obstacle, error) {
	if name == v1alpha1.KindAccount || name == v1alpha1.KindBlueprint {
		return invalid(field, "the kind %s has no stacks, so nothing can refer to its objects", name), nil
	}
	kind, err := r.world.Kind(name)
	_, inCatalog := catalog.Find(name)
	switch {
	case errors.Is(err, ErrUnknown):
		return nil, nil
	case err != nil:
		return nil, err
	case kind.Unreadable != "":
		return waiting(field, "waiting for the kind %s, which Cairn cannot read: %s", name, kind.Unreadable), nil
	case kind.Installed:
		return nil, nil
	case inCatalog:
		return waiting(field, "the kind %[1]s is not installed; an administrator can add it to --kinds, "+
			"or run `cairn crds --kinds %[1]s | kubectl apply -f -`", name).because(NotInstalled), nil
	default:
		return invalid(field, "%s", templates.UnknownKind(name)).because(NoKind), nil
	}
}

// alreadyUses is true once the stack depends on an object. It then keeps that object's last outputs through its troubles.
func (r *resolver) alreadyUses(named v1alpha1.ObjectReference) bool {
	if r.Object.Spec.Observe != nil {
		return hasFound(r.Object)
	}
	return HasStack(r.Object) && slices.Contains(References(r.Object), Qualified(named, r.Object))
}

// References lists the objects that an object's stack depends on, or will if the operation under way succeeds.
func References(object *v1alpha1.Resource) []ID {
	if object == nil || object.Status.Stack == nil {
		return nil
	}
	if object.Status.Operation == nil {
		return object.Status.Stack.References
	}
	return slices.Concat(object.Status.Stack.References, object.Status.Operation.References)
}

func (r *resolver) checkDependsOn() error {
	for i, named := range r.Object.Spec.DependsOn {
		field := fmt.Sprintf("spec.dependsOn[%d]", i)
		object, obstacle, err := r.referent(named, field)
		if err != nil {
			return err
		}
		if object != nil && !r.alreadyUses(named) && (!IsReady(object) || object.DeletionTimestamp != nil) {
			obstacle = waitingFor(field, named, object)
		}
		if obstacle != nil {
			obstacle.Reference = reference.Reference{
				Source: reference.Object, Namespace: named.Namespace, Kind: named.Kind, Name: named.Name,
			}
			r.Obstacles.add(obstacle)
		}
	}
	return nil
}

func waitingFor(field string, named v1alpha1.ObjectReference, object *v1alpha1.Resource) *Obstacle {
	conditions := object.Status.Conditions
	switch slow := slowOperation(object); {
	case object.DeletionTimestamp != nil:
		return waiting(field, "waiting for %s to be made again, since it is being deleted", named)
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		return waiting(field, "waiting for %s to be Ready; it is stalled as %s", named, ReadyCondition(conditions).Reason)
	case slow != "":
		return waiting(field, "waiting for %s to be Ready; it %s", named, slow)
	default:
		return waiting(field, "waiting for %s to be Ready", named)
	}
}

// neighbours shows the checks in templates the objects that one object may refer to. It keeps the first failure.
type neighbours struct {
	world World
	of    *v1alpha1.Resource
	err   error
}

func (n *neighbours) Get(named v1alpha1.ObjectReference) *v1alpha1.Resource {
	object, err := n.world.Object(Qualified(named, n.of))
	if err != nil && !errors.Is(err, ErrUnknown) && n.err == nil {
		n.err = err
	}
	if object == nil || !templates.SharedWith(object, n.of.Namespace) {
		return nil
	}
	return n.withLastingClaims(object)
}

func (n *neighbours) List(kind, namespace string) []*v1alpha1.Resource {
	if state, _ := n.world.Kind(kind); state.Loading && n.err == nil {
		// A rival may be among the objects that are still to come.
		n.err = fmt.Errorf("the kind %s is %w", kind, ErrLoading)
	}
	var shared []*v1alpha1.Resource
	for _, object := range n.world.Objects(kind, namespace) {
		if templates.SharedWith(object, n.of.Namespace) && !succeeds(n.of, object) {
			shared = append(shared, n.withLastingClaims(object))
		}
	}
	return shared
}

// PolicyClaims is the output that lists the queues or topics whose policy an object's stack has set.
const PolicyClaims = "policyTargets"

// withLastingClaims leaves out claims that are about to be made anew, so that the object's spec alone speaks for it.
func (n *neighbours) withLastingClaims(object *v1alpha1.Resource) *v1alpha1.Resource {
	ref := reference.Reference{Source: reference.Object, Kind: object.Kind, Name: object.Name, Key: PolicyClaims}
	if object.Status.Outputs[PolicyClaims] == "" || !n.world.Pending(object.Namespace, ref) {
		return object
	}
	object = object.DeepCopy()
	delete(object.Status.Outputs, PolicyClaims)
	return object
}

// DeliveryAdvice says what to add so that an object's subscriptions deliver, or "" if nothing is known to be missing.
func DeliveryAdvice(world World, object *v1alpha1.Resource) string {
	return templates.DeliveryAdvice(object, &neighbours{world: world, of: object})
}

package resolve

import (
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

// output finds the value of a reference to another object.
func (r *resolver) output(need templates.Need, use use) (Value, *Obstacle, error) {
	ref := need.Reference
	object, obstacle, err := r.referent(ref.Target(), need.Field)
	switch {
	case err != nil:
		return Value{}, nil, err
	case obstacle != nil && !obstacle.Waits():
		return Value{}, obstacle, nil
	case object == nil:
		return unknown(ref, false), r.misspeltOr(need, obstacle), nil
	}
	if ref.Key == reference.PlannedARN || need.PreferPlanned {
		arn, obstacle, err := r.plannedARN(object, need)
		if err != nil || !need.PreferPlanned || !hasNoPlannedARN(obstacle) {
			return arn, obstacle, err
		}
	}
	if r.world.Pending(r.Object.Namespace, ref) {
		return r.pendingOutput(object, need)
	}
	value, obstacle := r.presentOutput(object, need, use)
	return value, obstacle, nil
}

// presentOutput takes a value from the other object's status.
func (r *resolver) presentOutput(object *v1alpha1.Resource, need templates.Need, use use) (Value, *Obstacle) {
	ref, outputs := need.Reference, object.Status.Outputs
	text, found := outputs[ref.Key]
	atRest, used := isAtRest(object), r.alreadyUses(ref.Target())
	switch {
	case (use == forStack || object.Namespace != r.Object.Namespace) && mayNotObserve(object):
		return Value{}, waitingFor(need.Field, ref.Target(), object)
	case found && (atRest || used || use == forTarget):
		return Value{Text: text}, nil
	case need.Optional && used && len(outputs) > 0 && !atRest:
		return Value{}, nil
	case !atRest:
		return Value{Text: text}, r.misspeltOr(need, waitingFor(need.Field, ref.Target(), object))
	case awaitsRead(object, ref.Key):
		return Value{}, waitingForRead(need, object)
	case r.predates(object, ref.Key):
		r.Wanted = append(r.Wanted, Output{Object: IDOf(object), Key: ref.Key})
		return Value{}, waiting(need.Field, "waiting for %s to publish %s", ref.Target(), ref.Key)
	case need.Optional:
		return Value{}, nil
	default:
		return Value{}, missingOutput(need, object, slices.Sorted(maps.Keys(outputs)))
	}
}

// isAtRest is true if an object's outputs are those of its present spec, as far as they will ever be unaided.
func isAtRest(object *v1alpha1.Resource) bool {
	status := object.Status
	return len(status.Outputs) > 0 && status.ObservedGeneration == object.Generation && status.Operation == nil &&
		object.DeletionTimestamp == nil && ReadyCondition(status.Conditions).Reason != v1alpha1.ReasonStackMissing && !isUnconfirmed(object)
}

// predates is true if an object's stack was made before its kind had this default output.
func (r *resolver) predates(object *v1alpha1.Resource, key string) bool {
	if IsInstance(object) || object.Kind == v1alpha1.KindStack || object.IsObserved() {
		return false
	}
	rendered, err := templates.Render(templates.Input{Object: object, Cluster: r.Cluster})
	return err == nil && slices.Contains(rendered.Outputs, key)
}

// pendingOutput judges by the other object's spec, since its status is about to be of no use.
func (r *resolver) pendingOutput(object *v1alpha1.Resource, need templates.Need) (Value, *Obstacle, error) {
	other, err := r.draftOf(object)
	if err != nil {
		return Value{}, nil, err
	}
	switch key := need.Reference.Key; {
	case key == "region" && other.Placement.Region != UnknownRegion:
		return Value{Text: other.Placement.Region}, nil, nil
	case key == "accountId" && other.Placement.AccountID != UnknownAccountID:
		return Value{Text: other.Placement.AccountID}, nil, nil
	case other.Rendered == nil, object.IsObserved() && object.Kind == v1alpha1.KindStack:
		return unknown(need.Reference, true), r.misspeltOr(need, nil), nil
	case stored.IsAccessOutput(key) && IsInstance(object):
		// Only a key is optional, and a grant asks for no other output that is not on offer.
		if _, offered := other.Rendered.Offered()[key]; !offered && need.Optional {
			return Value{}, nil, nil
		}
		return unknown(need.Reference, true), nil, nil
	case slices.Contains(other.Rendered.Outputs, key), slices.Contains(other.Rendered.ServiceOutputs(), key):
		return unknown(need.Reference, true), nil, nil
	case need.Optional:
		return Value{}, nil, nil
	default:
		return Value{}, missingOutput(need, object, slices.Concat(other.Rendered.Outputs, other.Rendered.ServiceOutputs())), nil
	}
}

// misspeltOr refuses an output that no object of the kind can have, so that the mistake does not hide behind a wait.
func (r *resolver) misspeltOr(need templates.Need, otherwise *Obstacle) *Obstacle {
	if need.Optional || need.PreferPlanned || need.Reference.Key == reference.PlannedARN || stored.IsAccessOutput(need.Reference.Key) {
		return otherwise
	}
	if possible := r.possibleOutputs(need.Reference.Kind); possible != nil && !slices.Contains(possible, need.Reference.Key) {
		return missingOutput(need, nil, possible)
	}
	return otherwise
}

// possibleOutputs returns nil where any output may be, as for a Stack.
func (r *resolver) possibleOutputs(name string) []string {
	// A failure here only leaves a mistake to be found later.
	if kind, _ := r.world.Kind(name); kind.FromBlueprint {
		blueprint, _ := r.world.Blueprint(name)
		if blueprint == nil {
			return nil
		}
		var outputs []string
		for _, revision := range blueprint.Revisions {
			outputs = append(outputs, revision.Outputs()...)
		}
		slices.Sort(outputs)
		return slices.Compact(outputs)
	}
	if t, inCatalog := catalog.ByKind(name); inCatalog {
		return templates.PossibleOutputs(t)
	}
	return nil
}

// missingOutput takes nil for an object of which only the kind is known.
func missingOutput(need templates.Need, object *v1alpha1.Resource, has []string) *Obstacle {
	ref := need.Reference
	if _, inCatalog := catalog.Find(ref.Kind); inCatalog && !object.IsObserved() {
		has = append(slices.Clone(has), reference.PlannedARN)
	}
	why := templates.MissingOutput(ref.Kind, ref.Key, slices.DeleteFunc(slices.Clone(has), stored.IsAccessOutput))
	return invalid(need.Field, "%s: %s %s", ref, ref.Target(), why).because(NoOutput)
}

// plannedARN needs only the other object's spec and place.
func (r *resolver) plannedARN(object *v1alpha1.Resource, need templates.Need) (Value, *Obstacle, error) {
	placement, obstacles, err := locate(r.world, Request{Object: object, Cluster: r.Cluster})
	if err != nil {
		return Value{}, nil, err
	}
	var wait *Obstacle
	if len(obstacles) > 0 {
		wait = waiting(need.Field, "waiting for %s/%s to have an Account that it may use", object.Kind, object.Name)
		if !r.Preview {
			return Value{}, wait, nil
		}
	}
	if IsInstance(object) {
		return Value{}, invalid(need.Field, "%s: only a kind from the catalog has a plannedArn", need.Reference).because(NoOutput), nil
	}
	in := templates.Input{Object: object, Cluster: r.Cluster, Account: placement.Account.Spec}
	arn, refusal := templates.PlannedARN(in, placement.Place)
	if refusal != nil && in.Account == nil && usesAccountValues(object) {
		return unknown(need.Reference, false), wait, nil
	} else if refusal != nil {
		return Value{}, invalid(need.Field, "%s: %v", need.Reference, refusal).because(NoOutput), nil
	}
	return Value{Text: arn, Unknown: placement.Unknown, Planned: true}, wait, nil
}

func hasNoPlannedARN(obstacle *Obstacle) bool { return obstacle != nil && obstacle.Cause == NoOutput }

// StatusOutputs turns the outputs of an object's stack into status.outputs.
func StatusOutputs(object *v1alpha1.Resource, stackOutputs map[string]string) map[string]string {
	kind := object.Kind
	if IsInstance(object) {
		// An instance's outputs are spelled as a Stack's are, even if the catalog has gained its kind's name.
		kind = v1alpha1.KindStack
	}
	return templates.StatusOutputs(kind, *object.Status.Stack, stackOutputs)
}

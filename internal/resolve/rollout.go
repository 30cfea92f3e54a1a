package resolve

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

// Rollout is a Blueprint's spec.rollout, and how far its status says that has come. A Blueprint without one has nil,
// which is one wave that is never paused.
type Rollout struct {
	spec      v1alpha1.Rollout
	selectors []labels.Selector
	// open counts the waves, from the first, in which a new instance gets the latest revision.
	open int
}

// ReadRollout returns a Blueprint's Rollout, also beside an error. That is of type templates.Problems, and names the waves
// that are not selectors. They select nothing.
func ReadRollout(blueprint *v1alpha1.Blueprint) (*Rollout, error) {
	if blueprint.Spec.Rollout == nil {
		return nil, nil
	}
	r := &Rollout{spec: *blueprint.Spec.Rollout}
	for _, wave := range blueprint.Status.Waves {
		if r.spec.Paused || wave.State == v1alpha1.WaveStopped || wave.State == v1alpha1.WaveWaiting {
			break
		}
		r.open++
	}
	var problems templates.Problems
	for i := range r.spec.Waves {
		selector, problem := readWave(&r.spec.Waves[i], field.NewPath("spec", "rollout", "waves").Index(i))
		r.selectors = append(r.selectors, selector)
		if problem != nil {
			problems = append(problems, templates.Problem{Reason: v1alpha1.ReasonInvalidSpec, Field: problem.Field, Message: problem.ErrorBody()})
		}
	}
	if len(problems) > 0 {
		return r, problems
	}
	return r, nil
}

func readWave(wave *metav1.LabelSelector, path *field.Path) (labels.Selector, *field.Error) {
	if problems := validation.ValidateLabelSelector(wave, validation.LabelSelectorValidationOptions{}, path); len(problems) > 0 {
		// They come in a map's order, and a message that changed would be written again and again.
		return labels.Nothing(), slices.MinFunc(problems, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	}
	selector, err := metav1.LabelSelectorAsSelector(wave)
	if err != nil {
		return labels.Nothing(), field.Invalid(path, field.OmitValueType{}, err.Error())
	}
	return selector, nil
}

// IsPaused reports whether instances are to stay on the revisions that their stacks run.
func (r *Rollout) IsPaused() bool { return r != nil && r.spec.Paused }

// PassesOver reports whether a namespace's instances are to hold nobody up.
func (r *Rollout) PassesOver(namespace string) bool {
	return r != nil && slices.Contains(r.spec.PassOver, namespace)
}

// Waves counts the waves, with the last one for the namespaces that no selector takes.
func (r *Rollout) Waves() int {
	if r == nil {
		return 1
	}
	return len(r.selectors) + 1
}

// WaveOf returns a namespace's wave, counting from 0. One that is not known is in the last.
func (r *Rollout) WaveOf(namespace *metav1.ObjectMeta) int {
	if r != nil && namespace != nil {
		if i := slices.IndexFunc(r.selectors, func(s labels.Selector) bool { return s.Matches(labels.Set(namespace.Labels)) }); i >= 0 {
			return i
		}
	}
	return r.Waves() - 1
}

// Delay says when an instance gets its Blueprint's latest revision. It stays true however the rollout goes on, so it is
// written to the instance once.
type Delay struct{ Reason, Message string }

// DelayIn returns what to tell an instance that does not follow the latest revision. It is nil without spec.rollout.
func (b *Blueprint) DelayIn(namespace *metav1.ObjectMeta) *Delay {
	r := b.Rollout
	if r == nil {
		return nil
	}
	delay := &Delay{v1alpha1.ReasonWaitingForTurn, "this instance gets the latest revision of the Blueprint " + b.Name + " in its turn"}
	if r.Waves() > 1 && namespace != nil {
		delay.Message += fmt.Sprintf(", in wave %d of %d", r.WaveOf(namespace)+1, r.Waves())
	}
	if r.IsPaused() {
		delay.Reason, delay.Message = v1alpha1.ReasonRolloutPaused, "the rollout is paused. Once it goes on, "+delay.Message
	}
	return delay
}

// Admits reports whether it is an instance's turn in the rollout.
func (b *Blueprint) Admits(instance ID) bool {
	return b.HasTurn == nil || !b.Rollout.IsPaused() && b.HasTurn(instance)
}

// revisionFor returns the revision that an instance is to follow now, or nil if the Blueprint no longer has it.
func (b *Blueprint) revisionFor(instance *v1alpha1.Resource, namespace *metav1.ObjectMeta) *templates.Blueprint {
	latest, r := b.Latest.Revision, b.Rollout
	follows := cmp.Or(instance.Status.Blueprint, &v1alpha1.InstanceStatus{})
	isNew, deleted := follows.AppliedRevision == "", instance.DeletionTimestamp != nil
	switch {
	case b.Admits(IDOf(instance)), isNew && (r == nil || deleted || r.WaveOf(namespace) < r.open):
		return b.Latest
	case instance.Status.Operation != nil && follows.Revision != "":
		// Nobody knows yet what the stack will run.
		return b.Revisions[follows.Revision]
	case isNew:
		return cmp.Or(b.Revisions[b.Stable], b.Latest)
	case follows.AppliedRevision == latest:
		// The edit has been undone, which changes nothing in AWS.
		return b.Latest
	case r != nil && (r.IsPaused() || follows.Revision != latest) && b.Revisions[follows.AppliedRevision] != nil && !deleted:
		// It gives up a turn that it has not been able to use, so that it can be Ready, and take its own edits.
		return b.Revisions[follows.AppliedRevision]
	default:
		return b.Revisions[follows.Revision]
	}
}

// successorOf returns the revision that an instance must leave its own for at once, or nil. When the latest fixes a parameter
// that its own requires, the API server drops the instance's value. Breaks has made sure that the revision which first fixed
// it changes nothing in the stack. A later one may, so an instance that has missed some edits must not skip to it.
func (b *Blueprint) successorOf(instance *v1alpha1.Resource, own *templates.Blueprint) *templates.Blueprint {
	if follows := instance.Status.Blueprint; follows == nil || follows.AppliedRevision == "" || b.Latest == nil || own == b.Latest {
		return nil
	}
	dropped := slices.DeleteFunc(slices.Clone(own.Schema().Required), func(key string) bool { return !b.Latest.Fixes(key) })
	if len(dropped) == 0 {
		return nil
	}
	for _, id := range b.Order[slices.Index(b.Order, own.Revision)+1:] {
		later := b.Revisions[id]
		if later != nil && !slices.ContainsFunc(dropped, func(key string) bool { return !later.Fixes(key) }) {
			return later
		}
	}
	return b.Latest
}

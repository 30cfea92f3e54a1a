package resolve

import (
	"cmp"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/templates"
)

// fieldTemplate is where a Stack holds its template, or names the ConfigMap that does.
const fieldTemplate = "spec.template"

func (r *resolver) render() error {
	if problem := wire.Refusal(r.Object); problem != nil {
		r.Obstacles.add(invalid(problem.Field, "%s", problem.Message))
		return nil
	}
	if changed := CheckObserveKept(r.Object, nil); changed != nil {
		r.Obstacles.add(changed)
		return nil
	}
	if IsInstance(r.Object) {
		return r.renderInstance()
	}
	// Render refuses a Stack that its Account does not allow, and that should not wait for a ConfigMap.
	allowed := r.Input.Account == nil || r.Input.Account.Allow.Stacks
	if ref, inConfigMap := templates.TemplateSource(r.Object); inConfigMap && allowed && r.Object.Spec.Observe == nil {
		template, obstacle, err := r.data(templates.Need{Reference: ref, Field: fieldTemplate}, r.newDataReader())
		if err != nil {
			return err
		}
		if obstacle == nil && template.Unknown {
			obstacle = waiting(fieldTemplate, "the value of %s is not known", ref).because(NoData)
		}
		if obstacle != nil {
			obstacle.Reference = ref
			r.Obstacles.add(obstacle)
			return nil
		}
		r.Input.Template = template.Text
	}
	err := r.findOffers()
	if err != nil {
		return err
	}
	r.Rendered, err = r.LastRefusal.render(r.Input)
	return r.Obstacles.addProblems(err)
}

// renderInstance keeps an instance that has a working stack on its own revision until its turn in the rollout.
func (r *resolver) renderInstance() error {
	blueprint, err := r.world.Blueprint(r.Object.Kind)
	if err != nil && !errors.Is(err, ErrUnknown) {
		return err
	}
	if blueprint == nil {
		r.Obstacles.add(waiting("", "waiting for a Blueprint that serves the kind %s", r.Object.Kind).because(NoBlueprint))
		return nil
	}
	var namespace *metav1.ObjectMeta
	if blueprint.Rollout.Waves() > 1 {
		if namespace, err = r.world.Namespace(r.Object.Namespace); err != nil && !errors.Is(err, ErrUnknown) {
			return err
		}
	}
	revision := blueprint.revisionFor(r.Object, namespace)
	if revision != nil && blueprint.Rollout != nil {
		revision = cmp.Or(blueprint.successorOf(r.Object, revision), revision)
	}
	if revision != blueprint.Latest {
		r.Delay = blueprint.DelayIn(namespace)
	}
	if revision == nil {
		r.Obstacles.add(waiting("", "waiting for its turn to take revision %s, "+
			"since the Blueprint no longer has the one that the stack runs", blueprint.Latest.Revision))
		return nil
	}
	r.Rendered, err = blueprint.Render(r.Input, revision)
	if err != nil && revision != blueprint.Latest {
		// A spec that fits only the latest revision has asked for it, which is no way past a wave or a pause.
		switch rendered, latestErr := blueprint.Render(r.Input, blueprint.Latest); {
		case latestErr != nil:
		case r.Delay != nil:
			r.Obstacles.add(obstacle(v1alpha1.ReasonWaitingForTurn, "", "%s fits only revision %s, and waits for it: %s",
				refusedField(err), blueprint.Latest.Revision, r.Delay.Message))
			err = nil
		default:
			r.Rendered, revision, err = rendered, blueprint.Latest, nil
		}
	}
	r.Revision, r.Input.Blueprint = revision.Revision, revision
	return r.Obstacles.addProblems(err)
}

// refusedField leaves out the refusal's advice, which would have the owner undo what the latest revision lets them set.
func refusedField(refusal error) string {
	if problems, _ := errors.AsType[templates.Problems](refusal); len(problems) > 0 && problems[0].Field != "" {
		return problems[0].Field
	}
	return "the spec"
}

// Render places and renders an object, and looks up none of its references. It returns nil if the object does not render.
func Render(world World, object *v1alpha1.Resource, cluster string) (*templates.Rendered, error) {
	r, err := NewPreviewer(world, cluster).draft(object)
	if err != nil {
		return nil, err
	}
	return r.Rendered, nil
}

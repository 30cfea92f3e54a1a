package bundle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/schema"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
)

// Check resolves every object of the input, and returns all the input's problems.
func (b *Bundle) Check() error {
	for _, o := range b.Objects {
		resolution, err := b.world.previewer.Resolve(o.Resource)
		if err != nil {
			return err
		}
		b.Judge(o, resolution, b.world)
	}
	return b.Err()
}

// Judge takes in what an object of the input resolves to in a World. It returns the obstacles that are the input's
// problems, in words for a user who has the files.
func (b *Bundle) Judge(o *Object, resolution *resolve.Resolution, world resolve.World) resolve.Obstacles {
	o.Rendered, o.StackName = resolution.Rendered, resolution.Placement.StackName
	problems := b.Problems(o.Resource, resolution)
	for _, problem := range problems {
		if !isUnder(problem.Field, o.refused) && b.isFirstSight(problem.Cycle) {
			b.refuse(o.document, problem.Field, "%s", problem.Message)
		}
	}
	if o.Rendered == nil {
		return problems
	}
	if len(problems)+len(o.refused) == 0 && resolution.Deployment != nil {
		b.warnOf(o, resolution.Deployment, world)
	} else if len(problems)+len(o.refused) == 0 && o.Rendered.Observation() != nil {
		for _, w := range o.Rendered.ObservationWarnings() {
			o.Warnings = append(o.Warnings, b.warn(o.document, w.Field, w.Message))
		}
	}
	ignored := o.Annotations[v1alpha1.AnnotationIgnoreWarnings]
	if advice := resolve.DeliveryAdvice(world, o.Resource); advice != "" && !templates.IsIgnored("spec", ignored) {
		o.Warnings = append(o.Warnings, b.warn(o.document, "", advice))
	}
	return problems
}

// isFirstSight is false for a cycle that has been reported at another of its objects.
func (b *Bundle) isFirstSight(cycle []resolve.ID) bool {
	if len(cycle) > 0 && b.inReportedCycle[cycle[0]] {
		return false
	}
	for _, member := range cycle {
		b.inReportedCycle[member] = true
	}
	return true
}

// Problems returns an object's refusals, and the waits that the input shows to be mistakes.
func (b *Bundle) Problems(object *v1alpha1.Resource, resolution *resolve.Resolution) resolve.Obstacles {
	var problems resolve.Obstacles
	for _, obstacle := range resolution.Obstacles {
		if len(problems) == limits.Problems {
			break
		}
		if message := b.reword(object, obstacle); message != "" {
			obstacle.Message = message
		} else if obstacle.Waits() {
			continue
		}
		problems = append(problems, obstacle)
	}
	return problems
}

// reword says what the files add to an obstacle's message, or returns "".
func (b *Bundle) reword(object *v1alpha1.Resource, obstacle resolve.Obstacle) string {
	ref, cause := obstacle.Reference, obstacle.Cause
	data := b.configMaps[object.Namespace+"/"+ref.Name]
	switch {
	case cause == resolve.NoBlueprint:
		return fmt.Sprintf("the Blueprint of %s is missing or cannot be read; add it with another -f", object.Kind)
	case obstacle.Field == fieldTemplate && (cause == resolve.NoData || cause == resolve.NoKey):
		return fmt.Sprintf("no ConfigMap %s/%s with the key %s was found; add it with another -f", object.Namespace, ref.Name, ref.Key)
	case cause == resolve.NoKey && data != nil:
		return fmt.Sprintf("%s: that ConfigMap has no key %s%s", ref, ref.Key, schema.Suggest(ref.Key, slices.Sorted(maps.Keys(data))))
	case cause == resolve.NoKind:
		return b.unknownKind(ref.Kind, "")
	case cause == resolve.NotShared && b.byID[resolve.Qualified(ref.Target(), object)] != nil:
		return fmt.Sprintf("%s is not shared with %s; add that namespace to its spec.sharedWith", ref.Target(), object.Namespace)
	default:
		return ""
	}
}

package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	model "github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/stored"
)

// describeImport amends the entry of a new object whose resource exists.
func (p *planner) describeImport(e *entry, next *resolve.Resolution) {
	object, rendered := next.Input.Object, next.Rendered
	awsType, _ := catalog.ByType(rendered.MainType())
	identifier := model.Identifier(awsType, rendered.Identifier())
	e.imports = true
	for i := range e.Changes {
		if change := &e.Changes[i]; change.Resource == stored.MainResource {
			change.Action, change.ID = v1alpha1.ActionImport, identifier
		}
	}
	if object.Spec.DeletionPolicy == "" && cmp.Or(rendered.DefaultDeletionPolicy, v1alpha1.DeletionRetain) != v1alpha1.DeletionRetain {
		e.notef("from then on, deleting the object deletes the resource; to keep it, set spec.deletionPolicy to Retain")
	}
	observers := sets.New[string]()
	for _, other := range p.live.All() {
		if !p.gone.Has(resolve.IDOf(other)) && resolve.CutsOff(object, next.Placement, identifier, other) {
			observers.Insert(other.Namespace)
		}
	}
	if len(observers) > 0 {
		e.notef("objects in %s observe the resource, and turn NotAllowed unless spec.sharedWith names their namespaces",
			few(sets.List(observers)))
	}
}

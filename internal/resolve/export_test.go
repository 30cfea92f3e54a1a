package resolve

import (
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

// PolicyOwnerRefusal makes that one check, with no rendering.
func PolicyOwnerRefusal(world World, object *v1alpha1.Resource) error {
	return templates.CheckPolicyOwner(object, &neighbours{world: world, of: object})
}

// CoversKind reports whether one entry of allow.kinds covers an object.
var CoversKind = coversKind

package access

import (
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// checkAttachment allows a property to name only the namespace's own principals. Cairn made them, so they carry the boundary.
func (g guard) checkAttachment(property, principalType string) {
	field := g.FieldOf(g.logicalID, property)
	kind := services.KindOf(principalType)
	var visit func(any) any
	visit = func(value any) any {
		if items, isList := value.([]any); isList {
			for _, item := range items {
				eachBranch(item, visit)
			}
		} else if !isAbsent(value) && !g.isOwnPrincipal(value, principalType, field) {
			g.problems.Deny(field, "must name only what Cairn made for this namespace, each as one whole reference, $(%s/NAME/id), "+
				"or a Ref within the template; for any other, %s", kind, askUnbounded)
		}
		return value
	}
	eachBranch(g.r.Properties[property], visit)
}

func (g guard) isOwnPrincipal(value any, principalType, field string) bool {
	if function, _, _ := expr.Call(value); function != "Ref" {
		return false
	}
	ref, isOwn := g.ownResource(value, principalType, scope.OutputID)
	g.requireHere(ref, field, scope.OutputAccountID)
	return isOwn
}

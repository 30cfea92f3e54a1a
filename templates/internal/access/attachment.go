package access

import (
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Principals are the AWS accounts of the roles and users that a template's policies attach to.
type Principals []scope.Need

// Check refuses a role or user of another AWS account: here, its name would mean some other principal.
func (ps Principals) Check(values params.Values, problems *problem.List) {
	for _, need := range ps {
		account, known := params.Lookup(values, need)
		if known && !values.UnknownPlace && account != values.Place.AccountID {
			problems.Deny(need.Field, "%s is in another AWS account; give both objects the same spec.account", need.Reference.Target())
		}
	}
}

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
		} else if !isAbsent(value) && !g.isOwnPrincipal(value, principalType, kind, field) {
			g.problems.Deny(field, "must name only what Cairn made for this namespace, each as one whole reference, $(%s/NAME/id), "+
				"or a Ref within the template; for any other, %s", kind, askUnbounded)
		}
		return value
	}
	eachBranch(g.r.Properties[property], visit)
}

func (g guard) isOwnPrincipal(value any, principalType, kind, field string) bool {
	function, argument, _ := expr.Call(value)
	name, _ := argument.(string)
	declared, isParameter := g.Params.Declared[name]
	if function != "Ref" {
		return false
	}
	if !isParameter {
		return g.Resources[name] != nil && g.Resources[name].Type == principalType
	}
	// Any other type would be looked up in SSM, or split at the commas that a role's name may hold.
	p := g.Params.Get(name)
	if declared.Type != "String" || p == nil || len(p.Parts) != 1 || p.Parts[0].Ref == nil || g.Resources[name] != nil {
		return false
	}
	ref := *p.Parts[0].Ref
	if ref.Source != reference.Object || ref.Kind != kind || ref.Key != scope.OutputID || ref.Split || g.isForeign(ref) {
		return false
	}
	account := scope.OutputOf(ref.Target(), scope.OutputAccountID, field)
	*g.principals = append(*g.principals, account)
	g.Params.AddNeed(account)
	return true
}

package templates

import (
	"strings"

	"github.com/cairn-operator/cairn/templates/reference"
)

// checkAttachment allows a property to name only principals that Cairn made, which therefore carry the boundary.
func (g guard) checkAttachment(property, principalType string) {
	field, kind := g.fieldOf(g.logicalID, property), "IAM"+strings.TrimPrefix(principalType, "AWS::IAM::")
	var visit func(any) any
	visit = func(value any) any {
		if items, isList := value.([]any); isList {
			for _, item := range items {
				eachBranch(item, visit)
			}
		} else if !isAbsent(value) && !g.isOwnPrincipal(value, principalType, kind, field) {
			g.deny(field, "must name only what Cairn made, each as one whole reference, $(%s/NAME/id), or a Ref within the template; for any other, %s", kind, askUnbounded)
		}
		return value
	}
	eachBranch(g.Properties[property], visit)
}

func (g guard) isOwnPrincipal(value any, principalType, kind, field string) bool {
	function, argument, _ := call(value)
	name, _ := argument.(string)
	declared, isParameter := g.declared[name]
	if function != "Ref" {
		return false
	}
	if !isParameter {
		return g.resources[name] != nil && g.resources[name].Type == principalType
	}
	// Any other type would be looked up in SSM, or split at the commas that a role's name may hold.
	p := g.parameters[name]
	if declared.Type != "String" || p == nil || len(p.parts) != 1 || p.parts[0].Ref == nil || g.resources[name] != nil {
		return false
	}
	ref := *p.parts[0].Ref
	if ref.Source != reference.Object || ref.Kind != kind || ref.Key != outputID || ref.Split {
		return false
	}
	g.principals = append(g.principals, outputOf(ref.Target(), outputAccountID, field))
	g.need(g.principals[len(g.principals)-1])
	return true
}

// checkPrincipals refuses a role or user of another AWS account: here, its name would mean some other principal.
func (b *builder) checkPrincipals(values Values, problems *Problems) {
	for _, need := range b.principals {
		known := !values.UnknownPlace && !values.isUnknown(need.key())
		if known && values.Lookup(need.key()) != values.Place.AccountID {
			problems.deny(need.Field, "%s is in another AWS account; give both objects the same spec.account", need.Reference.Target())
		}
	}
}

package compare

import (
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/protect"
)

type policyStatement struct {
	Effect    string
	Action    string
	Principal string
	Resource  string
	Condition map[string]map[string][]string `json:",omitempty"`
}

// maxNamedStatements, for each action, keeps a policy within CloudFormation's 16,384 bytes.
const maxNamedStatements = 20

// StackPolicy makes AWS itself refuse what a preview missed, as change sets have.
// It denies replacing a guarded resource and removing one that holds data, except as the approved changes ask.
// It names types where it can, because AWS refuses a policy that names a resource which the stack lacks.
func StackPolicy(d Desired, approved []v1alpha1.Change) string {
	statements := []policyStatement{{Effect: "Allow", Action: "Update:*", Principal: "*", Resource: "*"}}
	statements = append(statements, d.deny("Update:Replace", approved, func(logicalID string, r *draft.Resource) bool {
		return protect.Guarded(d.Template, logicalID, r.Type)
	})...)
	statements = append(statements, d.deny("Update:Delete", approved, func(logicalID string, r *draft.Resource) bool {
		return !d.Template.IsCompanion(logicalID) && protect.OfDraft(d.Template, r).HoldsData
	})...)
	text, _ := expr.Compact(map[string]any{"Statement": statements}) // These types always encode.
	return text
}

// deny covers each guarded resource by its type or, where an approval has lifted that type, by its logical ID.
func (d Desired) deny(action string, approved []v1alpha1.Change, guarded func(string, *draft.Resource) bool) []policyStatement {
	var types []string
	var statements []policyStatement
	for _, logicalID := range expr.SortedKeys(d.Template.Resources) {
		r := d.Template.Resources[logicalID]
		lifted := slices.ContainsFunc(approved, func(c v1alpha1.Change) bool { return c.Type == r.Type && c.OldResource != "" })
		named := slices.ContainsFunc(approved, func(c v1alpha1.Change) bool {
			return c.Resource == logicalID && c.Action != v1alpha1.ActionModify
		})
		current, exists := d.State.Resources[logicalID]
		switch {
		case !guarded(logicalID, r):
		case !lifted:
			types = append(types, r.Type)
		case !named && exists && current.Condition == nil && len(statements) < maxNamedStatements:
			statements = append(statements, policyStatement{
				Effect: "Deny", Action: action, Principal: "*", Resource: "LogicalResourceId/" + logicalID,
			})
		}
	}
	if len(types) == 0 {
		return statements
	}
	return append(statements, policyStatement{
		Effect: "Deny", Action: action, Principal: "*", Resource: "*",
		Condition: map[string]map[string][]string{"StringEquals": {"ResourceType": expr.SortedSet(types)}},
	})
}

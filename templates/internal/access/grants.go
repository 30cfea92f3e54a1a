package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

const (
	fieldGrants = "spec.grants"
	// grantsPolicy names the inline policy that holds a role's own grants.
	grantsPolicy = "cairn-grants"
	reservedName = "the name " + grantsPolicy + " is kept for a role's own grants; choose another"
)

func (w writer) addRoleGrants(offers Offers) {
	if len(w.Object.Spec.Grants) == 0 {
		return
	}
	policies, isList := w.Property("Policies").([]any)
	if !isList && w.Property("Policies") != nil {
		w.problems.Refuse(w.FieldOf(stored.MainResource, "Policies"), "must be a list")
	}
	if slices.ContainsFunc(policies, func(policy any) bool { return expr.Dig(policy, "PolicyName") == grantsPolicy }) {
		w.problems.Refuse(w.FieldOf(stored.MainResource, "Policies"), reservedName)
	}
	own := map[string]any{"PolicyName": grantsPolicy, "PolicyDocument": policyOf(w.grantStatements(offers))}
	w.Main.Properties["Policies"] = append(policies, own)
}

func (w writer) addPolicyGrants(offers Offers) {
	if w.Property("PolicyName") == grantsPolicy {
		w.problems.Refuse(w.FieldOf(stored.MainResource, "PolicyName"), reservedName)
	}
	switch {
	case len(w.Object.Spec.Grants) > 0:
		w.extendPolicy("PolicyDocument", fieldGrants, w.grantStatements(offers))
	case w.Property("PolicyDocument") == nil:
		w.problems.Refuse(fieldGrants, "the policy is empty: add a grant, or write spec.properties.policyDocument")
	}
}

// grantSet collects statements. IAM limits a policy's size, so resources with the same actions share one.
type grantSet struct {
	// resources are by their actions, and then by their JSON. keys are by their JSON.
	resources map[string]map[string]any
	keys      map[string]any
}

func (s grantSet) add(actions []string, resource any) {
	key := strings.Join(actions, " ")
	if s.resources[key] == nil {
		s.resources[key] = map[string]any{}
	}
	s.resources[key][expr.JSONText(resource)] = resource
}

// grantStatements does not depend on the order of the grants.
func (w writer) grantStatements(offers Offers) []any {
	set := grantSet{resources: map[string]map[string]any{}, keys: map[string]any{}}
	var all []*grant
	for i, spec := range w.Object.Spec.Grants {
		g := &grant{writer: w, Grant: spec, field: fmt.Sprintf("%s[%d]", fieldGrants, i), offered: offers[i]}
		if g.namesInstance() {
			all = append(all, g.onResources()...)
		} else if g.onObject() {
			all = append(all, g)
		}
	}
	for _, g := range all {
		g.addTo(set)
		g.warnIfAlone(all)
	}
	if len(all) == 0 {
		// IAM takes no policy without a statement. This call needs no permission, so it gives nothing.
		set.add([]string{"sts:GetCallerIdentity"}, "*")
	}
	var statements []any
	for _, actions := range expr.SortedKeys(set.resources) {
		statements = append(statements, allow(strings.Fields(actions), valuesByKey(set.resources[actions])...))
	}
	return append(statements, valuesByKey(set.keys)...)
}

func valuesByKey(entries map[string]any) []any {
	values := make([]any, 0, len(entries))
	for _, key := range expr.SortedKeys(entries) {
		values = append(values, entries[key])
	}
	return values
}

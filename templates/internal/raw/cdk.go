package raw

import (
	"maps"
	"regexp"
	"slices"

	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// cdkVersionPath is where `cdk bootstrap` notes its version in SSM.
var cdkVersionPath = regexp.MustCompile(`^/cdk-bootstrap/[\w-]+/version$`)

// BootstrapCheck names the parameters and the rules with which a CDK template asks whether the CDK's own roles are recent.
// Anyone can write under that name in SSM, so there is no such check if anything else reads its parameter.
func BootstrapCheck(document map[string]any) (parameters, rules []string) {
	declared := expr.AsMap(document["Parameters"])
	for _, name := range expr.SortedKeys(declared) {
		kind, _ := expr.Dig(declared[name], "Type").(string)
		fallback, _ := expr.Dig(declared[name], "Default").(string)
		if evaluate.IsSSMType(kind) && cdkVersionPath.MatchString(fallback) {
			parameters = append(parameters, name)
		}
	}
	if len(parameters) == 0 {
		return nil, nil
	}
	isVersion := func(name string) bool { return slices.Contains(parameters, name) }
	rest := maps.Clone(document)
	delete(rest, "Rules")
	readers := []any{rest}
	for name, rule := range expr.AsMap(document["Rules"]) {
		if used := expr.NamesUsed(rule); len(used) > 0 && len(slices.DeleteFunc(used, isVersion)) == 0 {
			rules = append(rules, name)
		} else {
			readers = append(readers, rule)
		}
	}
	if slices.ContainsFunc(expr.NamesUsed(readers), isVersion) {
		return nil, nil
	}
	return parameters, expr.SortedSet(rules)
}

// DropBootstrapCheck takes the check out. Cairn deploys without the CDK's roles, and the lookup would fail where the CDK was
// never set up. A check whose parameter is given a value stays, and is guarded.
func DropBootstrapCheck(t *draft.Template) {
	if t.Document == nil {
		return
	}
	var resources []any
	for _, r := range t.Resources {
		resources = append(resources, r.Properties, r.Attributes)
	}
	whole := maps.Clone(t.Document)
	whole["Resources"] = resources
	parameters, rules := BootstrapCheck(whole)
	if len(parameters) == 0 || slices.ContainsFunc(parameters, func(name string) bool { return t.Params.Get(name) != nil }) {
		return
	}
	for _, name := range parameters {
		delete(expr.AsMap(t.Document["Parameters"]), name)
		delete(t.Params.Declared, name)
	}
	left := expr.AsMap(t.Document["Rules"])
	for _, name := range rules {
		delete(left, name)
	}
	if len(left) == 0 {
		delete(t.Document, "Rules")
	}
}

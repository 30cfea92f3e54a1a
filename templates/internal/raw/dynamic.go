package raw

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

var dynamicTarget = regexp.MustCompile(`(?i)\{\{\s*resolve\s*:\s*[a-z-]*:?(\$\{[^}]*\}(?::|\}\})|[^:}]*)`)

// Bound is a raw template with values for its parameters.
type Bound struct {
	*draft.Template
	Values params.Bound
	Place  scope.Place
	// HasTokens is true if a parameter or the place is unknown.
	HasTokens bool
}

// CheckStack holds the dynamic references of a tenant's own template to the Account's prefixes. A secret that the stack
// makes is its own.
func CheckStack(b Bound, problems *problem.List) {
	for _, text := range b.dynamicTexts(b.known(), problems) {
		for _, match := range dynamicTarget.FindAllStringSubmatch(text, -1) {
			name := match[1]
			if name == "" || b.isOwnSecret(name) || b.HasTokens && evaluate.IsUnknown(name) || b.PrefixAllowed(name) {
				continue
			}
			if len(b.Values.Secrets) > 0 {
				name = "a dynamic reference's target" // The name may be made from a secret.
			}
			problems.Add(scope.OutsidePrefix(problem.Shorten(name, problem.MaxShownKey), scope.FieldTemplate))
		}
	}
	declared := expr.AsMap(b.Document["Parameters"])
	for _, name := range expr.SortedKeys(declared) {
		kind, _ := expr.Dig(declared[name], "Type").(string)
		fallback, _ := expr.ScalarText(expr.Dig(declared[name], "Default"))
		if isSSMType(kind) && b.Params.Get(name) == nil {
			b.CheckPrefix(fallback, scope.FieldTemplate, problems)
		}
	}
}

// isOwnSecret takes the name in a dynamic reference, where ${Name} stands for what only CloudFormation knows.
func (b Bound) isOwnSecret(name string) bool {
	rest, opens := strings.CutPrefix(name, "${")
	variable, _, closes := strings.Cut(rest, "}")
	return opens && closes && makesSecret(b.Template, variable)
}

// CheckInstance finds a dynamic reference that a Blueprint's author did not write: one that is gone when the
// instance's values lose their braces.
func CheckInstance(b Bound, problems *problem.List) {
	given := b.known()
	harmless := map[string]string{}
	for name, value := range given {
		harmless[name] = strings.ReplaceAll(value, "{", "(")
	}
	count := func(parameters map[string]string) (found int) {
		for _, text := range b.dynamicTexts(parameters, problems) {
			found += expr.CountResolves(text)
		}
		return found
	}
	if !maps.Equal(harmless, given) && count(given) > count(harmless) {
		problems.Refuse(scope.FieldProperties, "once the template has joined these values, %s", expr.ResolveAdvice)
	}
}

// known returns the parameters with the bare flag in the place of each that holds a token.
func (b Bound) known() map[string]string {
	known := maps.Clone(b.Values.Values)
	for _, name := range b.Values.Unknown {
		known[name] = evaluate.UnknownFlag
	}
	return known
}

// dynamicTexts returns, sorted, the strings with a dynamic reference that CloudFormation would build from these
// parameters. They may hold secrets.
func (b Bound) dynamicTexts(parameters map[string]string, problems *problem.List) []string {
	e := evaluate.InClear(b.Document, parameters, b.Place)
	var texts []string
	look := func(condition, value any) {
		if e.IsOff(condition) {
			return
		}
		expr.Walk(e.Value(value), func(part any) {
			if text := joinedShape(part); expr.HasResolve(text) {
				texts = append(texts, text)
			}
		})
	}
	for _, r := range b.Resources {
		look(r.Attributes["Condition"], []any{r.Properties, r.Attributes})
	}
	for _, output := range expr.AsMap(b.Document["Outputs"]) {
		look(expr.Dig(output, "Condition"), output)
	}
	if err := e.Err(); err != nil {
		problems.Refuse(b.SpecField(), "%v", err)
	}
	slices.Sort(texts)
	return texts
}

// joinedShape returns a string, or an Fn::Join with each unknown piece written as ${Name}.
func joinedShape(value any) string {
	function, argument, _ := expr.Call(value)
	arguments, _ := argument.([]any)
	if function != "Fn::Join" || len(arguments) != 2 {
		text, _ := value.(string)
		return text
	}
	separator, _ := arguments[0].(string)
	items, _ := arguments[1].([]any)
	pieces := make([]string, len(items))
	for i, item := range items {
		var known bool
		if pieces[i], known = expr.ScalarText(item); !known {
			pieces[i] = "${" + expr.PlainName(item) + "}"
		}
	}
	return strings.Join(pieces, separator)
}

// makesSecret reports whether Resource or Resource.Attribute is the ARN of a secret that the template makes.
func makesSecret(t *draft.Template, name string) bool {
	logicalID, attribute, _ := strings.Cut(name, ".")
	r := t.Resources[logicalID]
	if r == nil {
		return false
	}
	made := services.Of(r.Type).Secrets.Made
	return made != nil && made(attribute, r.Properties)
}

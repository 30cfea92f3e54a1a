package templates

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var dynamicTarget = regexp.MustCompile(`(?i)\{\{\s*resolve\s*:\s*[a-z-]*:?(\$\{[^}]*\}(?::|\}\})|[^:}]*)`)

// checkDynamicReferences holds a tenant's own template to the Account's prefixes. A secret that the stack makes is its own.
func (d *Deployment) checkDynamicReferences(problems *Problems) {
	b := d.plan
	for _, text := range d.dynamicTexts(d.knownParameters(), problems) {
		for _, match := range dynamicTarget.FindAllStringSubmatch(text, -1) {
			name := match[1]
			if variable, isVariable := strings.CutPrefix(name, "${"); isVariable && b.makesSecret(variable[:max(strings.Index(variable, "}"), 0)]) {
				continue
			}
			if name == "" || d.isUnknown(name) || b.prefixAllowed(name) {
				continue
			}
			if d.HasSecrets() {
				name = "a dynamic reference's target" // The name may be made from a secret.
			}
			problems.add(b.outsidePrefix(shorten(name, maxShownKey), fieldTemplate))
		}
	}
	declared := asMap(b.document["Parameters"])
	for _, name := range sortedKeys(declared) {
		kind, _ := dig(declared[name], "Type").(string)
		if fallback, _ := scalarText(dig(declared[name], "Default")); isSSMType(kind) && b.parameters[name] == nil && !b.prefixAllowed(fallback) {
			problems.add(b.outsidePrefix(fallback, fieldTemplate))
		}
	}
}

// refuseJoinedParameters finds a dynamic reference that a Blueprint's author did not write: one that is gone when the
// instance's values lose their braces.
func (d *Deployment) refuseJoinedParameters(problems *Problems) {
	given := d.knownParameters()
	harmless := map[string]string{}
	for name, value := range given {
		harmless[name] = strings.ReplaceAll(value, "{", "(")
	}
	count := func(parameters map[string]string) (found int) {
		for _, text := range d.dynamicTexts(parameters, problems) {
			found += len(resolvePattern.FindAllStringIndex(text, -1))
		}
		return found
	}
	if !maps.Equal(harmless, given) && count(given) > count(harmless) {
		problems.refuse(fieldProperties, "once the template has joined these values, %s", resolveAdvice)
	}
}

// dynamicTexts returns, sorted, the strings with a dynamic reference that CloudFormation would build from these
// parameters. They may hold secrets.
func (d *Deployment) dynamicTexts(parameters map[string]string, problems *Problems) []string {
	b := d.plan
	e := newEvaluator(b.document, clearValues(b.document, parameters), d.place)
	var texts []string
	look := func(condition, value any) {
		if name, conditional := condition.(string); conditional && e.condition(name) == false {
			return
		}
		walk(e.value(value), func(part any) {
			if text := joinedShape(part); hasResolve(text) {
				texts = append(texts, text)
			}
		})
	}
	for _, r := range b.resources {
		look(r.attributes["Condition"], []any{r.Properties, r.attributes})
	}
	for _, output := range asMap(b.document["Outputs"]) {
		look(dig(output, "Condition"), output)
	}
	if err := e.err(); err != nil {
		problems.refuse(b.specField(), "%v", err)
	}
	slices.Sort(texts)
	return texts
}

// joinedShape returns a string, or an Fn::Join with each unknown piece written as ${Name}.
func joinedShape(value any) string {
	function, argument, _ := call(value)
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
		if pieces[i], known = scalarText(item); !known {
			pieces[i] = "${" + plainName(item) + "}"
		}
	}
	return strings.Join(pieces, separator)
}

// plainName returns what a lone Ref or Fn::GetAtt names, and "" for any other expression.
func plainName(value any) string {
	if function, _, _ := call(value); function == "Ref" || function == "Fn::GetAtt" {
		return namesUsed(value)[0]
	}
	return ""
}

// makesSecret reports whether Resource or Resource.Attribute is the ARN of a secret that the template makes.
func (b *builder) makesSecret(name string) bool {
	logicalID, attribute, _ := strings.Cut(name, ".")
	r := b.resources[logicalID]
	switch {
	case r == nil:
		return false
	case r.Type == "AWS::SecretsManager::Secret":
		return attribute == "" || attribute == "Id"
	default:
		return strings.HasPrefix(r.Type, "AWS::RDS::DB") && attribute == "MasterUserSecret.SecretArn" && dig(r.Properties, "MasterUserSecret", "SecretArn") == nil
	}
}

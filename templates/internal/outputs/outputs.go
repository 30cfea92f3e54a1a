// Package outputs decides what a stack says about its resource: its outputs, its ARN, and that none of them shows a secret.
package outputs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// AddDefaults gives a catalog kind the outputs that need no asking.
func AddDefaults(t *draft.Template) {
	t.Outputs[scope.OutputID] = expr.Ref(stored.MainResource)
	if arn := arnValue(t); arn != nil {
		t.Outputs[scope.OutputARN] = arn
	}
	config := t.Config()
	for _, o := range t.Facts().Outputs {
		if o.When == nil || o.When(config) {
			t.Outputs[o.Key] = Expression(t, o.Value)
		}
	}
	// Some IDs and ARNs contain the credential itself. Status then has the stack's ID, and no ARN.
	maps.DeleteFunc(t.Outputs, func(_ string, value any) bool { return readsCredential(t, value) })
}

// Default returns the expression for one of a catalog kind's default outputs, and whether this configuration is known to have it.
func Default(t *draft.Template, key string) (value any, exists bool) {
	if key == scope.OutputARN {
		value = arnValue(t)
		return value, value != nil
	}
	for _, o := range t.Facts().Outputs {
		if o.Key == key {
			return Expression(t, o.Value), o.When == nil || o.When(t.Config())
		}
	}
	return nil, false
}

// FromService lists the outputs that the operator may find when it asks the resource's own service.
func FromService(t *draft.Template) (keys []string) {
	if t.Main == nil {
		return nil
	}
	for _, o := range t.Facts().Read.All() {
		if t.Object.Spec.Observe != nil || o.Possible(t.Config()) {
			keys = append(keys, o.Key)
		}
	}
	return keys
}

// AddExtra adds those of spec.outputs.extra.
func AddExtra(t *draft.Template, problems *problem.List) {
	for i, name := range t.Object.Spec.Outputs.Extra {
		field := fmt.Sprintf("spec.outputs.extra[%d]", i)
		attribute, found := findAttribute(t.Type, name)
		switch {
		case !found && slices.Contains(t.OutputKeys(), name):
			t.Requested = append(t.Requested, name)
		case !found && t.Facts().Read.Has(name):
			problems.Refuse(field, "%s is read from the service, and is published without being listed here; remove it", name)
		case !found:
			problems.Refuse(field, "%s has no attribute %s%s", t.Object.Kind, name, problem.Suggestion(name, attributeKeys(t.Type)))
		case attribute.Sensitive:
			problems.Refuse(field, "%s is a credential and never becomes an output; publish it with spec.outputs.secret", name)
		case attribute.Form == catalog.AttributeComplex:
			problems.Refuse(field, "%s is not text or a list of text, so CloudFormation cannot output it", name)
		default:
			addAttribute(t, field, name, attribute)
		}
	}
}

// Status turns a stack's outputs into status.outputs.
func Status(kind string, stack v1alpha1.StackStatus, stackOutputs map[string]string) map[string]string {
	key := catalog.LowerCamel
	if _, inCatalog := catalog.Find(kind); inCatalog {
		key = stored.OutputKey
	}
	outputs := map[string]string{scope.OutputID: stack.ID, scope.OutputRegion: stack.Region, scope.OutputAccountID: stack.AccountID}
	// In order, since two names in a stack that was made elsewhere may give one key.
	for _, name := range expr.SortedKeys(stackOutputs) {
		outputs[key(name)] = stackOutputs[name]
	}
	return outputs
}

// Missing explains why an object of this kind, which has these outputs, lacks the one asked for.
func Missing(kind, key string, has []string) string {
	if t, ok := catalog.ByKind(kind); ok {
		for _, o := range described(services.Of(t.Type)) {
			if o.Key == key && o.Condition != "" {
				return fmt.Sprintf("has the output %s only %s", key, o.Condition)
			}
		}
		switch attribute, found := findAttribute(t, key); {
		case found && attribute.Sensitive:
			return "never publishes " + key + ", which holds a credential; that object's spec.outputs.secret can put it in a Secret"
		case found && (attribute.Key == key || AttributeKey(t, attribute) == key) && attribute.Form != catalog.AttributeComplex:
			return fmt.Sprintf("does not publish %s; add it to that object's spec.outputs.extra", key)
		}
	}
	return "has no output " + key + problem.Suggestion(key, has)
}

// Info describes one default output of a kind.
type Info struct {
	Key string
	// Condition says in words when the output exists. It is empty if it always does.
	Condition string
}

// described lists the outputs that a service's file gives a type, whether they come from the stack or from the service.
func described(own *services.Type) (infos []Info) {
	for _, o := range own.Outputs {
		infos = append(infos, Info{o.Key, o.Condition})
	}
	for _, o := range own.Read.All() {
		infos = append(infos, Info{o.Key, o.Condition})
	}
	return infos
}

// Defaults lists the outputs that a catalog kind has without spec.outputs.extra.
func Defaults(awsType *catalog.Type) []Info {
	t := draft.New(scope.New(&v1alpha1.Resource{}, "", nil, awsType), &problem.List{})
	for _, field := range awsType.Properties.Fields {
		if field.Required {
			t.Main.Properties[field.Name] = "set"
		}
	}
	infos := []Info{{Key: scope.OutputID}, {Key: scope.OutputRegion}, {Key: scope.OutputAccountID}}
	if arn := arnValue(t); arn != nil && !readsCredential(t, arn) {
		infos = append(infos, Info{Key: scope.OutputARN})
	}
	infos = append(infos, described(t.Facts())...)
	slices.SortFunc(infos, func(a, b Info) int { return strings.Compare(a.Key, b.Key) })
	return infos
}

// Possible lists every output that some object of a catalog kind could have.
func Possible(t *catalog.Type) []string {
	keys := attributeKeys(t)
	for _, info := range Defaults(t) {
		keys = append(keys, info.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

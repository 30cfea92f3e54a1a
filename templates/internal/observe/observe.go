// Package observe holds the rules of an object that only reads: what it may say, what it looks for, and what it publishes.
package observe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/outputs"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
)

// The fields of spec.observe.
const (
	Field           = "spec.observe"
	FieldIdentifier = Field + ".identifier"
	FieldTags       = Field + ".tags"
	FieldStack      = Field + ".stack"
)

// mayExist is the value, in the draft, of a default output. Only a read tells whether the resource has it.
const mayExist = "?"

// Observation is a checked spec.observe, before the values of its references are known.
type Observation struct {
	// draft is never sent anywhere. It holds the parameters, and every output that the object might have.
	draft *draft.Template
	// identifier is by AWS's names. Each value here and in tags is text, or a Ref to a parameter.
	identifier, tags map[string]any
}

// Sought is what an object looks for: a stack, or a resource of the Type by its Identifier or its Tags.
type Sought struct {
	Type       string            `json:"type,omitempty"`
	Identifier string            `json:"identifier,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`
	Stack      string            `json:"stack,omitempty"`
}

// Field is the one that names what is sought.
func (s *Sought) Field() string {
	switch {
	case s.Stack != "":
		return FieldStack
	case s.Tags != nil:
		return FieldTags
	default:
		return FieldIdentifier
	}
}

// Check reads spec.observe, and refuses what does not go with it.
func Check(t *draft.Template, problems *problem.List) *Observation {
	o, wanted := &Observation{draft: t}, t.Object.Spec.Observe
	refuseIdleFields(&t.Object.Spec, problems)
	switch byIdentifier, byTags := len(wanted.Identifier) > 0, len(wanted.Tags) > 0; {
	case t.Object.Kind == v1alpha1.KindStack:
		if wanted.Stack == "" || byIdentifier || byTags {
			problems.Refuse(Field, "a Stack is observed by its name alone: write {stack: NAME}")
		}
		if len(t.Object.Spec.Outputs.Extra) > 0 {
			problems.Refuse("spec.outputs.extra", "every output of the stack is published; remove it")
		}
		return o
	case t.Type == nil:
		problems.Refuse(Field, "only a kind from the catalog, or a Stack, can be observed")
		return o
	case wanted.Stack != "" || byIdentifier == byTags:
		problems.Refuse(Field, "a %s is observed by either identifier or tags: write one of them", t.Object.Kind)
	case len(t.Type.PrimaryIdentifier) == 0:
		problems.Refuse(Field, "a %s has no identifier to read it by; keep its values in a ConfigMap instead", t.Object.Kind)
	case outputs.IDIsCredential(t.Type.Type):
		problems.Refuse(Field, "a %s's identifier holds a credential, which status would show, so it cannot be observed", t.Object.Kind)
	case byIdentifier:
		o.readIdentifier(problems)
	default:
		o.readTags(problems)
	}
	for _, info := range outputs.Defaults(t.Type) {
		if !t.Facts().Read.Has(info.Key) {
			t.Outputs[info.Key] = mayExist
		}
	}
	outputs.AddExtra(t, problems)
	return o
}

func refuseIdleFields(spec *v1alpha1.ResourceSpec, problems *problem.List) {
	set := map[string]bool{
		"properties": spec.Properties != nil, "overrides": spec.Overrides != nil, "template": spec.Template != "",
		"parameters": spec.Parameters != nil, "tags": len(spec.Tags) > 0, "deletionPolicy": spec.DeletionPolicy != "",
		"approval": spec.Approval != "", "protect": spec.Protect != nil, "drift": spec.Drift != "", "suspend": spec.Suspend,
		"adopt": spec.Adopt != nil, "movedFrom": spec.MovedFrom != nil, "assumedBy": spec.AssumedBy != nil,
		"grants": len(spec.Grants) > 0, "allowFrom": len(spec.AllowFrom) > 0, "restore": spec.Restore != "",
	}
	for _, name := range expr.SortedKeys(set) {
		if set[name] {
			problems.Refuse("spec."+name, "means nothing with spec.observe, since Cairn changes nothing in AWS for this object; remove it")
		}
	}
}

// readIdentifier takes either spelling of a key, as spec.adopt does.
func (o *Observation) readIdentifier(problems *problem.List) {
	t, given := o.draft, o.draft.Object.Spec.Observe.Identifier
	o.identifier = map[string]any{}
	for _, name := range t.Type.PrimaryIdentifier {
		for _, key := range expr.SortedKeys(given) {
			if field := problem.ChildField(FieldIdentifier, key); strings.EqualFold(key, name) {
				o.identifier[name] = t.Params.Computed(given[key], field, field, o.checkPart)
			}
		}
	}
	if parts := len(t.Type.PrimaryIdentifier); len(o.identifier) != parts || len(given) != parts {
		problems.Refuse(FieldIdentifier, "a %s is identified by exactly: %s", t.Object.Kind, identifierKeys(t.Type))
	}
}

func identifierKeys(t *catalog.Type) string {
	keys := make([]string, len(t.PrimaryIdentifier))
	for i, name := range t.PrimaryIdentifier {
		keys[i] = catalog.LowerCamel(name)
	}
	return strings.Join(keys, ", ")
}

func (o *Observation) checkPart(value string) (string, error) {
	if strings.TrimSpace(value) == "" {
		return "", errors.New("must not be empty")
	}
	// Cloud Control would take it for the parts of an identifier, which the checks on names would not see.
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return "", errors.New("must be the value alone, and not JSON")
	}
	return checkLength(value)
}

func checkLength(value string) (string, error) {
	if len(value) > limits.SoughtBytes {
		return "", fmt.Errorf("is longer than the limit of %s bytes, so no resource can have it", limits.Number(limits.SoughtBytes))
	}
	return value, nil
}

func (o *Observation) readTags(problems *problem.List) {
	t, given := o.draft, o.draft.Object.Spec.Observe.Tags
	if t.Type.Tags == nil {
		problems.Refuse(FieldTags, "a %s has no tags; use %s, with %s", t.Object.Kind, FieldIdentifier, identifierKeys(t.Type))
	}
	o.tags = map[string]any{}
	for _, key := range expr.SortedKeys(given) {
		field := problem.ChildField(FieldTags, key)
		if key == "" || len(key) > limits.SoughtBytes || strings.Contains(key, "$(") {
			problems.Refuse(field, "a tag's key is plain text, of 1 to %s bytes", limits.Number(limits.SoughtBytes))
		}
		o.tags[key] = t.Params.Computed(given[key], field, field, checkLength)
	}
}

// Bind fills in the references. A value that is not known stays a token. A refusal is of type Problems.
func (o *Observation) Bind(values params.Values) (*Sought, error) {
	t := o.draft
	if t.Type == nil {
		return &Sought{Stack: t.Object.Spec.Observe.Stack}, nil
	}
	problems := &problem.List{}
	bound, err := t.Params.Bind(values, problems)
	if err != nil {
		return nil, err
	}
	fill := func(texts map[string]any) map[string]string {
		filled := map[string]string{}
		for key, value := range texts {
			if filled[key], _ = value.(string); expr.AsMap(value) != nil {
				filled[key] = bound.Values[expr.PlainName(value)]
			}
		}
		return filled
	}
	sought := &Sought{Type: t.Type.Type}
	if o.tags != nil {
		sought.Tags = fill(o.tags)
	} else if sought.Identifier = live.Identifier(t.Type, fill(o.identifier)); len(bound.Unknown) == 0 && !problems.Any() {
		// The read will tell for certain. This tells `cairn render` too.
		if field := o.secretField(); field != "" {
			t.CheckStored(sought.Identifier, "", field, problems)
		}
	}
	if problems.Any() {
		return nil, problems.Err()
	}
	return sought, nil
}

// secretField names the field that asks for the value of a secret or a parameter, or returns "".
func (o *Observation) secretField() string {
	t := o.draft
	switch own := t.Facts().Secrets; {
	case own.Whole && t.Object.Spec.Outputs.Secret != nil:
		return "spec.outputs.secret"
	case slices.ContainsFunc(t.Type.Attributes, func(a catalog.Attribute) bool { return isStoredValue(t, a) && t.Outputs[a.Key] != nil }):
		return fieldExtra
	default:
		return ""
	}
}

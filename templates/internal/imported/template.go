package imported

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// maxParameters is CloudFormation's limit for a template.
const maxParameters = 200

// canCarry is false for a value that CloudFormation would not take as it is: one with a function or a dynamic reference in it.
func canCarry(value any) bool {
	can := true
	expr.Walk(value, func(part any) {
		switch part := part.(type) {
		case nil, []any:
		case map[string]any:
			can = can && !slices.ContainsFunc(expr.SortedKeys(part), expr.IsFunctionKey)
		default:
			text, isScalar := expr.ScalarText(part)
			can = can && isScalar && !expr.HasResolve(text)
		}
	})
	return can
}

// AsLive rewrites the stack of an import, so that its resource is the live one. An update sends only what differs between two
// templates, so only then does the next one bring AWS to the spec. Live secrets go in parameters that AWS does not read back,
// and are returned.
func (f *Finding) AsLive(stack evaluate.Deployed) (_ evaluate.Deployed, secrets []string, _ error) {
	c := f.check
	document, err := expr.DecodeObject([]byte(stack.Template))
	if err != nil {
		return stack, nil, fmt.Errorf("reading the import's template: %w", err)
	}
	main, declared := expr.AsMap(expr.Dig(document, "Resources", stored.MainResource)), expr.AsMap(document["Parameters"])
	stack.Parameters = maps.Clone(stack.Parameters)
	var edits []Edit
	for _, name := range f.asLive {
		h := hider{check: c, first: len(secrets)}
		value := h.hide([]string{name}, c.writable[name])
		tooLong := slices.ContainsFunc(h.secrets, func(secret string) bool { return len(secret) > stored.MaxParameterValue })
		if !canCarry(c.writable[name]) || tooLong || len(declared)+len(h.secrets) > maxParameters {
			// Left out, it still differs from the spec's.
			value, h.secrets = nil, nil
		}
		if field := c.t.Properties.FieldNamed(name); value == nil && field != nil && field.Required {
			continue
		}
		for _, secret := range h.secrets {
			parameter := liveParameter(len(secrets))
			declared[parameter], stack.Parameters[parameter] = map[string]any{"Type": "String", "NoEcho": true}, secret
			secrets = append(secrets, secret)
		}
		edits = append(edits, Edit{[]string{name}, value})
	}
	properties := Edited(expr.AsMap(main["Properties"]), append(edits, f.edits...)...)
	if main["Properties"] = properties; len(properties) == 0 {
		delete(main, "Properties")
	}
	stack.Template, err = expr.Encode(document)
	return stack, secrets, err
}

func liveParameter(i int) string { return "CairnLive" + strconv.Itoa(i) }

// hider puts a parameter in the place of each live secret. first is the number of the first.
type hider struct {
	*check
	first   int
	secrets []string
}

func (h *hider) hide(path []string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range expr.SortedKeys(value) {
			fields[key] = h.hide(append(slices.Clip(path), key), value[key])
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = h.hide(append(slices.Clip(path), strconv.Itoa(i)), item)
		}
		return items
	case string:
		if value != "" && h.holdsSecret(path) {
			h.secrets = append(h.secrets, value)
			return expr.Ref(liveParameter(h.first + len(h.secrets) - 1))
		}
	}
	return value
}

package shape

import (
	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// applyOverrides merges raw properties last: objects merge, null removes, and anything else replaces.
func (c *checker) applyOverrides(top *catalog.Shape, properties, overrides map[string]any) {
	for _, key := range expr.SortedKeys(overrides) {
		if known := top.Field(key); known != nil && known.Name != key {
			c.problems.Refuse(scope.FieldOverrides+"."+key, "overrides use AWS's own names: write %s", known.Name)
		}
	}
	c.merge(properties, overrides, scope.FieldOverrides)
}

func (c *checker) merge(into, overrides map[string]any, field string) {
	for _, key := range expr.SortedKeys(overrides) {
		keyField := problem.ChildField(field, key)
		base, baseIsObject := into[key].(map[string]any)
		patch, patchIsObject := overrides[key].(map[string]any)
		switch {
		case !c.acceptKey(key, keyField):
		case overrides[key] == nil:
			delete(into, key)
		case baseIsObject && patchIsObject:
			c.merge(base, patch, keyField)
		default:
			into[key] = c.shaped(freeForm, overrides[key], keyField)
		}
	}
	if function, _, isCall := expr.Call(into); isCall {
		c.problems.Refuse(field, "leaves an object with only %s, which CloudFormation would take for a function", function)
	}
}

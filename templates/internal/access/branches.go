package access

import (
	"fmt"
	"maps"

	"github.com/cairn-operator/cairn/templates/internal/expr"
)

const (
	// maxBranches bounds the branches of Fn::If in one resource, since its properties are read once for each.
	maxBranches = 200
	// maxDeciding bounds the conditions that decide one value, since each doubles its expression.
	maxDeciding = 4
)

// assumptions say which conditions hold.
type assumptions map[string]bool

func (a assumptions) with(condition string, holds bool) assumptions {
	more := assumptions{condition: holds}
	maps.Copy(more, a)
	return more
}

// underConditions writes an expression for what find makes of a template's properties, whichever way their conditions go.
// find sees no Fn::If, and any other function as an Intrinsic.
func underConditions(properties map[string]any, find func(map[string]any) any) (any, error) {
	under := func(assumed assumptions) any { return find(expr.AsMap(narrow(properties, assumed))) }
	branches := branchesOf(properties, nil)
	if len(branches) > maxBranches {
		return nil, fmt.Errorf("it uses Fn::If more than %d times", maxBranches/2)
	}
	deciding, plain := assumptions{}, under(nil)
	for _, assumed := range branches {
		if !expr.Same(under(assumed), plain) {
			maps.Copy(deciding, assumed)
		}
	}
	if len(deciding) > maxDeciding {
		return nil, fmt.Errorf("more than %d conditions decide it", maxDeciding)
	}
	var choose func(open []string, assumed assumptions) any
	choose = func(open []string, assumed assumptions) any {
		if len(open) == 0 {
			return under(assumed)
		}
		then, otherwise := choose(open[1:], assumed.with(open[0], true)), choose(open[1:], assumed.with(open[0], false))
		if expr.Same(then, otherwise) {
			return then
		}
		return expr.If(open[0], then, otherwise)
	}
	return choose(expr.SortedKeys(deciding), nil), nil
}

func readIf(value any) (condition string, then, otherwise any, isIf bool) {
	function, argument, _ := expr.Call(value)
	if arguments, _ := argument.([]any); function == "Fn::If" && len(arguments) == 3 {
		condition, _ = arguments[0].(string)
		return condition, arguments[1], arguments[2], true
	}
	return "", nil, nil, false
}

// branchesOf lists what must hold for each branch of each Fn::If to be taken. It does not look inside other functions.
func branchesOf(value any, outer assumptions) (all []assumptions) {
	if condition, then, otherwise, isIf := readIf(value); isIf {
		yes, no := outer.with(condition, true), outer.with(condition, false)
		return append(append(branchesOf(then, yes), yes, no), branchesOf(otherwise, no)...)
	}
	if _, _, isCall := expr.Call(value); isCall {
		return nil
	}
	items, _ := value.([]any)
	for _, item := range items {
		all = append(all, branchesOf(item, outer)...)
	}
	for _, field := range expr.AsMap(value) {
		all = append(all, branchesOf(field, outer)...)
	}
	return all
}

// narrow copies a value with the branches that are assumed. It has nil for AWS::NoValue, and where nothing is assumed.
func narrow(value any, assumed assumptions) any {
	if condition, then, otherwise, isIf := readIf(value); isIf {
		switch holds, isAssumed := assumed[condition]; {
		case !isAssumed:
			return nil
		case holds:
			return narrow(then, assumed)
		default:
			return narrow(otherwise, assumed)
		}
	}
	if isAbsent(value) {
		return nil
	}
	if _, _, isCall := expr.Call(value); isCall {
		return expr.Intrinsic(expr.AsMap(value))
	}
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = narrow(field, assumed)
		}
		return fields
	case []any:
		var items []any
		for _, item := range value {
			if item = narrow(item, assumed); item != nil {
				items = append(items, item)
			}
		}
		return items
	default:
		return value
	}
}

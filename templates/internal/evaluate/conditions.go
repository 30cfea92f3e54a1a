package evaluate

import (
	"slices"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// IsOff is true for the Condition of a resource or an output that is known to be false.
func (e *Evaluator) IsOff(condition any) bool {
	name, conditional := condition.(string)
	return conditional && e.condition(name) == false
}

// condition returns true, false, or a digest of the expression if it cannot be decided.
func (e *Evaluator) condition(name string) any {
	if outcome, seen := e.conditions[name]; seen {
		e.circular = e.circular || outcome == nil
		return outcome
	}
	e.conditions[name] = nil
	outcome := e.test(expr.Dig(e.document, "Conditions", name))
	if _, decided := outcome.(bool); !decided {
		text, _ := expr.Compact(outcome)
		outcome = stored.ShortDigest(text)
	}
	e.conditions[name] = outcome
	return outcome
}

func (e *Evaluator) test(expression any) any {
	if name, ok := expr.Dig(expression, "Condition").(string); ok {
		return e.condition(name)
	}
	function, argument, _ := expr.Call(expression)
	operands, _ := argument.([]any)
	if !slices.Contains([]string{"Fn::Not", "Fn::And", "Fn::Or"}, function) {
		return e.Value(expression)
	}
	outcomes := make([]any, len(operands))
	trues, falses := 0, 0
	for i, operand := range operands {
		outcomes[i] = e.test(operand)
		if holds, decided := outcomes[i].(bool); decided && holds {
			trues++
		} else if decided {
			falses++
		}
	}
	switch {
	case function == "Fn::And" && falses > 0, function == "Fn::Or" && falses == len(operands), function == "Fn::Not" && trues > 0:
		return false
	case function == "Fn::And" && trues == len(operands), function == "Fn::Or" && trues > 0, function == "Fn::Not" && falses > 0:
		return true
	default:
		return map[string]any{function: outcomes}
	}
}

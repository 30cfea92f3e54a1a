package evaluate

import (
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/internal/expr"
)

// What a value costs beyond its text, roughly in bytes of memory.
const valueCost, mappingCost = 16, 128

// afford counts against the limit what a function is about to add to the template.
func (e *Evaluator) afford(cost int) bool {
	e.spent += min(cost, limits.ExpandedBytes+1)
	return e.spent <= limits.ExpandedBytes
}

// share returns a parameter's value or a part of a mapping, or nil past the limit. It is not copied here, but whoever
// compares or hashes the result pays for each use.
func (e *Evaluator) share(value any) any {
	if !e.afford(0) {
		return nil
	}
	expr.Walk(value, func(part any) {
		text, _ := expr.ScalarText(part)
		cost := valueCost + textCost(text)
		if fields := expr.AsMap(part); fields != nil {
			cost += mappingCost
			for key := range fields {
				cost += valueCost + textCost(key)
			}
		}
		e.afford(cost)
	})
	if !e.afford(0) {
		return nil
	}
	return value
}

// textCost allows for the escapes that control characters take in JSON.
func textCost(text string) int {
	cost := len(text)
	for i := range len(text) {
		if text[i] < ' ' && text[i] != '\n' {
			cost += len(`u0000`)
		}
	}
	return cost
}

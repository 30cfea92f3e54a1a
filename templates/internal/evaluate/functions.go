package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// Evaluator works out the expressions of one template.
type Evaluator struct {
	document   map[string]any
	values     map[string]any
	conditions map[string]any
	spent      int
	// circular is set once a condition turns out to depend on itself.
	circular bool
}

// InClear returns an evaluator that uses the parameters as they are, secrets included.
func InClear(document map[string]any, parameters map[string]string, place scope.Place) *Evaluator {
	return newEvaluator(document, clearValues(document, parameters), place)
}

func newEvaluator(document, values map[string]any, place scope.Place) *Evaluator {
	pseudo := map[string]string{"AWS::AccountId": place.AccountID, "AWS::Region": place.Region, "AWS::Partition": place.Partition}
	for name, value := range pseudo {
		if value != "" {
			values[name] = value
		}
	}
	return &Evaluator{document: document, values: values, conditions: map[string]any{}}
}

// Err says why the results so far cannot be trusted, if they cannot.
func (e *Evaluator) Err() error {
	switch {
	case e.spent > limits.ExpandedBytes:
		return limits.ErrExpanded
	case e.circular:
		return errors.New("one of the template's Conditions depends on itself")
	default:
		return nil
	}
}

// Value evaluates what it can, and keeps the other functions with their arguments evaluated. AWS::NoValue is nil.
func (e *Evaluator) Value(value any) any {
	if function, argument, isCall := expr.Call(value); isCall {
		return e.function(function, argument)
	}
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if result := e.Value(field); result != nil {
				fields[key] = result
			}
		}
		return fields
	case []any:
		items := make([]any, 0, len(value))
		for _, item := range value {
			if result := e.Value(item); result != nil {
				items = append(items, result)
			}
		}
		return items
	default:
		return value
	}
}

func (e *Evaluator) function(function string, argument any) any {
	if !e.afford(0) {
		return nil
	}
	if arguments, _ := argument.([]any); function == "Fn::If" && len(arguments) == 3 {
		outcome := e.condition(fmt.Sprint(arguments[0]))
		switch outcome {
		case true:
			return e.Value(arguments[1])
		case false:
			return e.Value(arguments[2])
		}
		return map[string]any{function: []any{outcome, e.Value(arguments[1]), e.Value(arguments[2])}}
	}
	argument = e.Value(argument)
	if name, _ := argument.(string); function == "Ref" && (name == "AWS::NoValue" || e.values[name] != nil) {
		return e.share(e.values[name])
	}
	if function == "Fn::Sub" {
		return e.substitute(argument)
	}
	if arguments, ok := argument.([]any); ok {
		if result := e.apply(function, arguments); result != nil {
			return result
		}
		if function == "Fn::FindInMap" && len(arguments) > 0 {
			// Any entry may be the one, so a change to the mapping is a change here.
			name, _ := arguments[0].(string)
			argument = append(slices.Clip(arguments), e.share(expr.Dig(e.document, "Mappings", name)))
		}
	}
	return map[string]any{function: argument}
}

// apply returns nil where an argument is not known.
func (e *Evaluator) apply(function string, arguments []any) any {
	if texts, known := expr.AllText(arguments); known && function == "Fn::FindInMap" && len(texts) == 3 {
		return e.share(expr.Dig(e.document["Mappings"], texts...))
	}
	if len(arguments) != 2 {
		return nil
	}
	first, firstKnown := expr.ScalarText(arguments[0])
	second, secondKnown := expr.ScalarText(arguments[1])
	items, isList := arguments[1].([]any)
	switch {
	case !firstKnown:
	case function == "Fn::Equals" && secondKnown && !isOpaque(first) && !isOpaque(second):
		return first == second
	case function == "Fn::Join" && isList:
		if texts, known := expr.AllText(items); known && e.afford(textCost(first)*len(texts)) {
			return strings.Join(texts, first)
		}
	case function == "Fn::Split" && secondKnown && first != "" && canSplit(second, first) && e.afford(valueCost*strings.Count(second, first)):
		pieces := []any{}
		for piece := range strings.SplitSeq(second, first) {
			pieces = append(pieces, piece)
		}
		return pieces
	case function == "Fn::Select" && isList:
		if index, err := strconv.Atoi(first); err == nil && index >= 0 && index < len(items) {
			return items[index]
		}
	}
	return nil
}

// substitute fills the known variables of an Fn::Sub, and keeps the function if any is left.
func (e *Evaluator) substitute(argument any) any {
	text, isText := argument.(string)
	var own map[string]any
	if pair, _ := argument.([]any); len(pair) == 2 {
		text, isText = pair[0].(string)
		own = expr.AsMap(pair[1])
	}
	if !isText {
		return map[string]any{"Fn::Sub": argument}
	}
	complete := true
	var filled strings.Builder
	hidden := map[string]string{}
	for plain, variable := range expr.SubParts(text) {
		filled.WriteString(plain)
		if variable == "" {
			break
		}
		name := expr.VariableName(variable)
		value, isOwn := own[name]
		if !isOwn {
			value = e.values[name]
		}
		piece, known := expr.ScalarText(value)
		switch {
		case known:
		case isOwn:
			// The variable hides any resource of its name, so name what it stands for.
			if hidden[name] == "" {
				hidden[name] = "${" + cmp.Or(expr.PlainName(value), "?"+name) + "}"
			}
			piece = hidden[name]
		default:
			piece = variable
		}
		if !e.afford(textCost(piece)) {
			return nil
		}
		complete = complete && known
		filled.WriteString(piece)
	}
	text = filled.String()
	if complete {
		return text
	}
	return map[string]any{"Fn::Sub": []any{text, own}}
}

package templates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
)

// Deployed is a stack as AWS reads it back.
type Deployed struct {
	Template   string
	Parameters map[string]string
	Tags       map[string]string
}

// state is a template's resources with parameters, conditions and mappings filled in, so that two can be compared.
type state struct {
	resources map[string]evaluated
	tags      map[string]string
}

type evaluated struct {
	awsType    string
	properties map[string]any
	// deletion and replace are the resource's two policies.
	deletion, replace any
	// condition is one that cannot be decided here. A resource whose condition is false is not in the state.
	condition any
}

const (
	hidden = "(secret)"
	// secretToken stands for a secret in a state. The seal that follows it tells one secret from another.
	secretToken = "\x00secret:"
	// maxEvaluated bounds the text that nested functions may build.
	maxEvaluated = 16 << 20
)

type evaluator struct {
	document   map[string]any
	values     map[string]any
	conditions map[string]any
	spent      int
	// circular is set once a condition turns out to depend on itself.
	circular bool
}

func newEvaluator(document, values map[string]any, place Place) *evaluator {
	for name, value := range map[string]string{"AWS::AccountId": place.AccountID, "AWS::Region": place.Region, "AWS::Partition": place.Partition} {
		if value != "" {
			values[name] = value
		}
	}
	return &evaluator{document: document, values: values, conditions: map[string]any{}}
}

// evaluate takes the stack's template already decoded.
func evaluate(document map[string]any, stack Deployed, marks stored.Marks, place Place) (*state, error) {
	e := newEvaluator(document, parameterValues(document, stack.Parameters, marks), place)
	s := &state{resources: map[string]evaluated{}, tags: stack.Tags}
	for logicalID, r := range asMap(document["Resources"]) {
		result := evaluated{deletion: e.value(dig(r, attributeDeletion)), replace: e.value(dig(r, attributeReplace))}
		result.awsType, _ = dig(r, "Type").(string)
		if name, conditional := dig(r, "Condition").(string); conditional {
			if outcome := e.condition(name); outcome == false {
				continue
			} else if outcome != true {
				result.condition = outcome
			}
		}
		result.properties = asMap(e.value(dig(r, "Properties")))
		s.resources[logicalID] = result
	}
	return s, e.err()
}

func (e *evaluator) err() error {
	switch {
	case e.spent > maxEvaluated:
		return errors.New("the template's functions expand to more than 16 MiB")
	case e.circular:
		return errors.New("one of the template's Conditions depends on itself")
	default:
		return nil
	}
}

func isTrue(value any) bool {
	text, _ := scalarText(value)
	return strings.EqualFold(text, "true")
}

// scalarText returns a scalar as CloudFormation sees it: 5432 and "5432" are the same.
func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	case bool:
		return strconv.FormatBool(value), true
	default:
		return "", false
	}
}

// afford counts work against the limit.
func (e *evaluator) afford(size int) bool {
	e.spent += size
	return e.spent <= maxEvaluated
}

// value evaluates what it can, and keeps the other functions with their arguments evaluated. AWS::NoValue is nil.
func (e *evaluator) value(value any) any {
	if function, argument, isCall := call(value); isCall {
		result := e.function(function, argument)
		// A parameter or mapping is shared, not copied, but whoever compares the result pays for each use.
		walk(result, func(part any) {
			text, _ := part.(string)
			e.spent += len(text) + 1
		})
		if !e.afford(0) {
			return nil
		}
		return result
	}
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if result := e.value(field); result != nil {
				fields[key] = result
			}
		}
		return fields
	case []any:
		items := make([]any, 0, len(value))
		for _, item := range value {
			if result := e.value(item); result != nil {
				items = append(items, result)
			}
		}
		return items
	default:
		return value
	}
}

func (e *evaluator) function(function string, argument any) any {
	if !e.afford(0) {
		return nil
	}
	if arguments, _ := argument.([]any); function == "Fn::If" && len(arguments) == 3 {
		outcome := e.condition(fmt.Sprint(arguments[0]))
		if holds, decided := outcome.(bool); decided && holds {
			return e.value(arguments[1])
		} else if decided {
			return e.value(arguments[2])
		}
		return map[string]any{function: []any{outcome, e.value(arguments[1]), e.value(arguments[2])}}
	}
	argument = e.value(argument)
	if name, _ := argument.(string); function == "Ref" && (name == "AWS::NoValue" || e.values[name] != nil) {
		return e.values[name]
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
			argument = append(slices.Clip(arguments), dig(e.document, "Mappings", name))
		}
	}
	return map[string]any{function: argument}
}

// apply returns nil where an argument is not known.
func (e *evaluator) apply(function string, arguments []any) any {
	if texts, known := allText(arguments); known && function == "Fn::FindInMap" && len(texts) == 3 {
		return dig(e.document["Mappings"], texts...)
	}
	if len(arguments) != 2 {
		return nil
	}
	first, firstKnown := scalarText(arguments[0])
	second, secondKnown := scalarText(arguments[1])
	items, isList := arguments[1].([]any)
	switch {
	case !firstKnown:
	case function == "Fn::Equals" && secondKnown && !isOpaque(first+second):
		return first == second
	case function == "Fn::Join" && isList:
		if texts, known := allText(items); known && e.afford(len(first)*len(texts)) {
			return strings.Join(texts, first)
		}
	case function == "Fn::Split" && secondKnown && first != "" && canSplit(second, first):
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

func allText(values []any) ([]string, bool) {
	texts := make([]string, len(values))
	for i, value := range values {
		var known bool
		if texts[i], known = scalarText(value); !known {
			return nil, false
		}
	}
	return texts, true
}

var subVariable = regexp.MustCompile(`\$\{([^}]*)\}`)

// substitute fills the known variables of an Fn::Sub, and keeps the function if any is left.
func (e *evaluator) substitute(argument any) any {
	text, isText := argument.(string)
	var own map[string]any
	if pair, _ := argument.([]any); len(pair) == 2 {
		text, isText = pair[0].(string)
		own = asMap(pair[1])
	}
	if !isText {
		return map[string]any{"Fn::Sub": argument}
	}
	complete := true
	text = subVariable.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.TrimSpace(match[2 : len(match)-1])
		value, isOwn := own[name]
		if !isOwn {
			value = e.values[name]
		}
		if filled, known := scalarText(value); known && e.afford(len(filled)) {
			return filled
		}
		complete = false
		if isOwn {
			// The variable hides any resource of its name, so name what it stands for.
			return "${" + cmp.Or(plainName(value), "?"+name) + "}"
		}
		return match
	})
	if complete {
		return text
	}
	return map[string]any{"Fn::Sub": []any{text, own}}
}

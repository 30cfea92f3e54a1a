package source

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/source/syntax"
)

// Parameter is an entry of the Parameters section. Default and AllowedValues
// are text, as they are to CloudFormation. Pattern is its AllowedPattern.
type Parameter struct {
	Name, Type, Description, Pattern, ConstraintDescription string

	Default              *string
	AllowedValues        []string
	MinLength, MaxLength *int64
	MinValue, MaxValue   *float64
	NoEcho               bool
}

func parameters(root *yaml.Node) ([]Parameter, error) {
	entries, err := section(root, "Parameters", "Type")
	if err != nil {
		return nil, err
	}
	var list []Parameter
	for name, entry := range syntax.Pairs(entries) {
		p := Parameter{Name: name.Value}
		for key, item := range syntax.Pairs(entry) {
			if fault := p.set(key.Value, item); fault != "" {
				return nil, syntax.Errorf(key, "Parameters.%s.%s %s", p.Name, key.Value, fault)
			}
		}
		list = append(list, p)
	}
	return list, nil
}

// set stores one setting, or says what is wrong with it.
func (p *Parameter) set(key string, n *yaml.Node) (fault string) {
	if key == "AllowedValues" {
		return p.setAllowedValues(n)
	}
	text, isText := textOf(n)
	switch key {
	case "Type":
		p.Type = text
	case "Description":
		p.Description = text
	case "AllowedPattern":
		p.Pattern = text
	case "ConstraintDescription":
		p.ConstraintDescription = text
	case "Default":
		if p.Default = &text; utf8.RuneCountInString(text) > limits.ParameterBytes {
			fault = "is longer than CloudFormation's limit of 4,096 bytes in one parameter"
		}
	case "MinLength":
		p.MinLength, fault = length(text)
	case "MaxLength":
		p.MaxLength, fault = length(text)
	case "MinValue":
		p.MinValue, fault = bound(text)
	case "MaxValue":
		p.MaxValue, fault = bound(text)
	case "NoEcho":
		if p.NoEcho = strings.EqualFold(text, "true"); !p.NoEcho && !strings.EqualFold(text, "false") {
			fault = "must be true or false"
		}
	default:
		return "is not a setting of a parameter; use Type, Default, Description, AllowedValues, AllowedPattern, " +
			"ConstraintDescription, MinLength, MaxLength, MinValue, MaxValue or NoEcho"
	}
	if fault == "" && !isText {
		return `must be one literal value, not a function, list or mapping; write a list as "a,b"`
	}
	return fault
}

func (p *Parameter) setAllowedValues(n *yaml.Node) (fault string) {
	const want = "must be a list of literal values"
	if n.ShortTag() != "!!seq" {
		return want
	}
	for _, item := range n.Content {
		text, ok := textOf(item)
		if !ok {
			return want
		}
		p.AllowedValues = append(p.AllowedValues, text)
	}
	return ""
}

func length(text string) (number *int64, fault string) {
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if err != nil || n < 0 {
		return nil, "must be a whole number, 0 or more"
	}
	return &n, ""
}

func bound(text string) (number *float64, fault string) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
		return nil, "must be a number"
	}
	return &n, ""
}

package template

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Mask is what AWS shows for a NoEcho value.
const Mask = "****"

// Parameter is one entry of Parameters.
type Parameter struct {
	Type, AllowedPattern, ConstraintDescription string
	Default, NoEcho                             any
	AllowedValues                               []any
	MinLength, MaxLength, MinValue, MaxValue    any
}

// Hidden reports whether the parameter is NoEcho.
func (p Parameter) Hidden() bool { return strings.EqualFold(Text(p.NoEcho), "true") }

func (p Parameter) isList() bool {
	return strings.Contains(p.Type, "CommaDelimitedList") || strings.Contains(p.Type, "List<")
}

func (p Parameter) items(value string) []string {
	if !p.isList() {
		return []string{value}
	}
	items := strings.Split(value, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// Bind adds defaults to the given values and checks all of them.
func (t *Template) Bind(given map[string]string) (map[string]string, error) {
	var unknown, missing []string
	for _, name := range Keys(given) {
		if _, declared := t.Parameters[name]; !declared {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		return nil, Failf("Parameters: [%s] do not exist in the template", strings.Join(unknown, ", "))
	}
	values := map[string]string{}
	for _, name := range Keys(t.Parameters) {
		p := t.Parameters[name]
		value, set := given[name]
		if !set && p.Default == nil {
			missing = append(missing, name)
			continue
		}
		if !set {
			value = Text(p.Default)
		}
		if err := p.check(name, value); err != nil {
			return nil, err
		}
		values[name] = value
	}
	if missing != nil {
		return nil, Failf("Parameters: [%s] must have values", strings.Join(missing, ", "))
	}
	return values, nil
}

func (p Parameter) check(name, value string) error {
	if len(value) > 4096 {
		return malformed("Parameter '%s' has a value longer than 4096 bytes", name)
	}
	for _, item := range p.items(value) {
		if problem := p.problem(item); problem != "" && p.ConstraintDescription != "" {
			return Failf("Parameter %s failed to satisfy constraint: %s", name, p.ConstraintDescription)
		} else if problem != "" {
			return Failf("Parameter '%s' must %s", name, problem)
		}
	}
	return nil
}

func (p Parameter) problem(value string) string {
	if p.AllowedValues != nil && !slices.ContainsFunc(p.AllowedValues, func(v any) bool { return Text(v) == value }) {
		return "be one of AllowedValues"
	}
	// AWS reads patterns as Java does. One that Go cannot compile is not enforced.
	pattern, err := regexp.Compile("^(?:" + p.AllowedPattern + ")$")
	if p.AllowedPattern != "" && err == nil && !pattern.MatchString(value) {
		return "match pattern " + p.AllowedPattern
	}
	length := float64(utf8.RuneCountInString(value))
	number, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil && strings.Contains(p.Type, "Number"):
		return "be a number."
	case p.MinValue != nil && number < float(p.MinValue):
		return "be a number not less than " + Text(p.MinValue)
	case p.MaxValue != nil && number > float(p.MaxValue):
		return "be a number not greater than " + Text(p.MaxValue)
	case p.MinLength != nil && length < float(p.MinLength):
		return "contain at least " + Text(p.MinLength) + " characters"
	case p.MaxLength != nil && length > float(p.MaxLength):
		return "contain at most " + Text(p.MaxLength) + " characters"
	}
	return ""
}

func float(v any) float64 {
	f, _ := strconv.ParseFloat(Text(v), 64) // A bound that is no number counts as 0.
	return f
}

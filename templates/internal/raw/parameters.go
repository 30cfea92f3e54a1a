package raw

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/evaluate"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/params"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
	"github.com/cairn-operator/cairn/templates/internal/shape"
	"github.com/cairn-operator/cairn/templates/reference"
	"github.com/cairn-operator/cairn/templates/source"
)

// setter gives a template's parameters the user's values.
type setter struct {
	*draft.Template
	problems *problem.List
}

// setAll takes an instance's properties, or a Stack's parameters.
func (s setter) setAll(template *source.Template, given map[string]any, isInstance bool) {
	field := scope.FieldParameters
	if isInstance {
		field = scope.FieldProperties
	}
	var keys []string
	for _, declared := range template.Parameters {
		key := declared.Name
		if isInstance {
			key = catalog.LowerCamel(key)
		}
		keys = append(keys, key)
		switch value := given[key]; {
		case slices.Contains(s.Fixed, declared.Name):
			if value != nil {
				s.problems.Refuse(field+"."+key, "%s", FixedAdvice)
			}
		case isInstance && isDefault(declared, value):
			// The API server fills defaults in when it likes, and that must not count as a change.
		case value != nil:
			s.set(declared, value, field+"."+key)
		case declared.Default == nil:
			s.problems.Refuse(field+"."+key, "is required")
		}
	}
	for _, key := range expr.SortedKeys(given) {
		if !s.problems.Full() && !slices.Contains(keys, key) {
			s.problems.Refuse(problem.ChildField(field, key), "the template has no such parameter%s", problem.Suggestion(key, keys))
		}
	}
}

func (s setter) set(declared source.Parameter, value any, field string) {
	parts := s.parameterParts(declared, value, field)
	for _, part := range parts {
		if part.Ref != nil {
			*part.Ref = s.Local(*part.Ref)
			s.checkReference(declared, *part.Ref, field)
		}
	}
	if declared.NoEcho && (len(parts) != 1 || parts[0].Ref == nil || parts[0].Ref.Source != reference.Secret) {
		s.problems.Refuse(field, "is secret (NoEcho), and takes only a reference such as $(Secret/NAME/KEY)")
	}
	check := func(value string) (string, error) {
		value = asAllowed(declared, value)
		return value, s.checkValue(declared, value, field)
	}
	s.Params.Set(declared.Name, &params.Parameter{Field: field, Parts: parts, Secret: declared.NoEcho, Steps: []params.Step{check}})
}

func (s setter) parameterParts(declared source.Parameter, value any, field string) []reference.Part {
	authors := spellingsOf(declared)
	items, isList := value.([]any)
	if !isList || !evaluate.IsListType(declared.Type) {
		text, isScalar := expr.ScalarText(value)
		if !isScalar {
			s.problems.Refuse(field, "must be text, a number or a boolean, not %s", shape.Describe(value))
		}
		return s.Params.Parse(authors.of(text), field)
	}
	var parts []reference.Part
	for i, item := range items {
		text, isScalar := expr.ScalarText(item)
		if !isScalar || strings.Contains(text, ",") {
			s.problems.Refuse(fmt.Sprintf("%s[%d]", field, i),
				"must be text or a number without a comma, since CloudFormation splits the list at commas")
		}
		if i > 0 {
			parts = append(parts, reference.Part{Text: ","})
		}
		parts = append(parts, s.Params.Parse(authors.of(text), field)...)
	}
	return parts
}

func (s setter) checkReference(declared source.Parameter, ref reference.Reference, field string) {
	switch {
	case ref.Dynamic():
		s.problems.Refuse(field, "%s cannot be a parameter's value; have the template itself read it with {{resolve:...}}, "+
			"or use another object's output, a ConfigMap or a Secret", ref)
	case ref.Source == reference.Self:
		s.problems.Refuse(field, "%s cannot be a parameter's value; use another object's output, a ConfigMap or a Secret", ref)
	case ref.Split && !evaluate.IsListType(declared.Type):
		s.problems.Refuse(field, "%s must be an item of a list parameter", ref)
	case ref.Source == reference.Secret && !declared.NoEcho:
		s.problems.Refuse(field, "the parameter is not NoEcho, so AWS would show %s in clear", ref)
	case ref.Source != reference.AWS && ref.Source != reference.Cairn:
		s.Params.AddNeed(scope.Need{Reference: ref, Field: field})
	}
}

// resolveFragment finds a value that could make a dynamic reference once a template has joined it to its neighbours.
var resolveFragment = regexp.MustCompile(`(?i)\{\s*(r(e(s(o(l(ve?)?)?)?)?)?)?\s*($|,)|(^|,)\s*\{?\s*resolve\s*($|:|,)`)

func (s setter) checkValue(declared source.Parameter, value, field string) error {
	if slices.Contains(s.Fixed, declared.Name) && !slices.ContainsFunc(s.Params.Get(declared.Name).Parts, reference.Part.IsObjectName) {
		// No tenant had a hand in it.
		return checkItems(declared, value)
	}
	// A random password may end in a brace. It is a whole value, so only the unmistakable forms are refused in one.
	unmistakable := strings.Contains(strings.ToLower(value), "resolve") || strings.Contains(value, "{{")
	if resolveFragment.MatchString(value) && (!declared.NoEcho || unmistakable) {
		return fmt.Errorf("it could be joined into a dynamic reference, and %s", expr.ResolveAdvice)
	}
	if evaluate.IsSSMType(declared.Type) && !scope.IsPublicParameter(value) && !s.PrefixAllowed(value) {
		return scope.OutsidePrefix("the SSM parameter", field)
	}
	return checkItems(declared, value)
}

// checkItems checks a value, or each item of a list.
func checkItems(declared source.Parameter, value string) error {
	items := []string{value}
	if evaluate.IsListType(declared.Type) {
		items = strings.Split(value, ",")
		for i, item := range items {
			items[i] = strings.TrimSpace(item)
		}
	}
	pattern := anchoredPattern(declared, len(value))
	allowed := expr.SortedSet(declared.AllowedValues)
	for _, item := range items {
		if err := checkConstraints(declared, pattern, allowed, item); err != nil {
			return err
		}
	}
	return nil
}

// checkConstraints takes the parameter's pattern compiled, and its AllowedValues sorted.
func checkConstraints(declared source.Parameter, pattern *regexp.Regexp, allowed []string, value string) error {
	length := int64(utf8.RuneCountInString(value))
	_, isAllowed := slices.BinarySearch(allowed, value)
	switch {
	case len(allowed) > 0 && !isAllowed:
		return fmt.Errorf("must be one of %s", strings.Join(declared.AllowedValues, ", "))
	case declared.MinLength != nil && length < *declared.MinLength:
		return fmt.Errorf("must have at least %d characters", *declared.MinLength)
	case declared.MaxLength != nil && length > *declared.MaxLength:
		return fmt.Errorf("must have at most %d characters", *declared.MaxLength)
	case pattern != nil && !pattern.MatchString(value):
		return fmt.Errorf("%s", cmp.Or(declared.ConstraintDescription, "must match "+declared.Pattern))
	case isNumberType(declared.Type):
		return shape.CheckRange(value, declared.MinValue, declared.MaxValue)
	default:
		return nil
	}
}

func isNumberType(parameterType string) bool {
	return parameterType == "Number" || parameterType == "List<Number>"
}

// spellings are a parameter's numbers as its AllowedValues or Default write them. The API server stores 0.50 as 0.5, and
// CloudFormation compares text.
type spellings map[float64]string

func spellingsOf(declared source.Parameter) spellings {
	if !isNumberType(declared.Type) {
		return nil
	}
	written := declared.AllowedValues
	if declared.Default != nil {
		written = slices.Concat(strings.Split(*declared.Default, ","), written)
	}
	known := spellings{}
	for _, spelling := range slices.Backward(written) {
		spelling = strings.TrimSpace(spelling)
		// Past 2^53, different numbers are equal as floats.
		if number, err := strconv.ParseFloat(spelling, 64); err == nil && math.Abs(number) < 1<<53 {
			known[number] = spelling
		}
	}
	return known
}

// of returns a number as the template's author writes it, and other text as it is.
func (known spellings) of(text string) string {
	if number, err := strconv.ParseFloat(text, 64); err == nil && known[number] != "" {
		return known[number]
	}
	return text
}

// asAllowed spells the numbers that references gave as the parameter's AllowedValues do.
func asAllowed(declared source.Parameter, value string) string {
	if !isNumberType(declared.Type) || len(declared.AllowedValues) == 0 {
		return value
	}
	authors, allowed := spellingsOf(declared), expr.SortedSet(declared.AllowedValues)
	items := strings.Split(value, ",")
	for i, item := range items {
		item = strings.TrimSpace(item)
		if _, isAllowed := slices.BinarySearch(allowed, item); !isAllowed && authors.of(item) != item {
			items[i] = authors.of(item)
		}
	}
	return strings.Join(items, ",")
}

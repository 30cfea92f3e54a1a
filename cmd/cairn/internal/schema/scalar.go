package schema

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

// wantedType says what a value should have been, or "" if its type is right.
func wantedType(s *props, value any) string {
	number, isNumber := value.(json.Number)
	_, isText := value.(string)
	_, isBoolean := value.(bool)
	_, isList := value.([]any)
	_, isObject := value.(map[string]any)
	switch {
	case s.XIntOrString && !isText && !isInteger(number), s.Type == "integer" && !isInteger(number):
		return "a whole number"
	case s.Type == "number" && !isNumber:
		return "a number"
	case s.Type == "string" && (isNumber || isBoolean):
		return "a string (put it in quotes)"
	case s.Type == "string" && !isText:
		return "a string"
	case s.Type == "boolean" && !isBoolean:
		return "true or false"
	case s.Type == "array" && !isList:
		return "a list"
	case s.Type == "object" && !isObject:
		return "an object"
	default:
		return ""
	}
}

// isInteger also takes 60.0 and 1e3, while a float64 holds them exactly.
func isInteger(number json.Number) bool {
	if _, err := number.Int64(); err == nil {
		return true
	}
	f, err := number.Float64()
	return err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
}

func describe(value any) string {
	switch value := value.(type) {
	case string:
		return "a string"
	case json.Number:
		if f, _ := value.Float64(); math.Abs(f) >= math.MaxInt64 {
			return "a number past 64 bits"
		}
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	default:
		return "null"
	}
}

func (c *checker) text(s *props, text, field string) {
	c.size(utf8.RuneCountInString(text), s.MinLength, s.MaxLength, "character", field)
	if s.Pattern == "" {
		return
	}
	pattern, seen := c.patterns[s.Pattern]
	if !seen {
		pattern, _ = regexp.Compile(s.Pattern) // Nothing matches one that does not compile.
		c.patterns[s.Pattern] = pattern
	}
	if pattern == nil || !pattern.MatchString(text) {
		c.refuse(field, "must match %s", s.Pattern)
	}
}

var wholeReference = regexp.MustCompile(crd.WholeReference)

// TextAdvice says what to write in place of plain text, in a number or a Blueprint's boolean.
func TextAdvice(literal *props) string {
	return "must be " + wantedType(literal, "") + " without quotes, or one whole reference"
}

func (c *checker) number(s *props, number json.Number, field string) {
	plain := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	// A number too large for a float64 reads as infinite, and is compared with the bounds as that.
	switch f, _ := number.Float64(); {
	case s.Minimum != nil && f < *s.Minimum:
		c.refuse(field, "must be at least %s, not %s", plain(*s.Minimum), number)
	case s.Maximum != nil && f > *s.Maximum:
		c.refuse(field, "must be at most %s, not %s", plain(*s.Maximum), number)
	case s.Format == "int32" && (f > math.MaxInt32 || f < math.MinInt32):
		c.refuse(field, "must fit in 32 bits")
	}
}

func (c *checker) size(size int, least, most *int64, unit, field string) {
	switch {
	case least != nil && int64(size) < *least:
		c.refuse(field, "must have at least %s", ui.Count(int(*least), unit))
	case most != nil && int64(size) > *most:
		c.refuse(field, "must have at most %s", ui.Count(int(*most), unit))
	}
}

// choices are an enum's values, as written and by what they equal.
type choices struct {
	written []string
	allowed map[any]bool
}

func (c *checker) enum(s *props, value any, field string) {
	if len(s.Enum) == 0 {
		return
	}
	known, seen := c.enums[&s.Enum[0]]
	if !seen {
		known.allowed = map[any]bool{}
		for _, raw := range s.Enum {
			choice := decode(raw.Raw)
			known.written, known.allowed[identity(choice)] = append(known.written, fmt.Sprint(choice)), true
		}
		c.enums[&s.Enum[0]] = known
	}
	if !known.allowed[identity(value)] {
		c.refuse(field, "must be one of %s%s", strings.Join(known.written, ", "), Suggest(fmt.Sprint(value), known.written))
	}
}

// identity is the same for 1 and 1.0.
func identity(value any) any {
	if number, isNumber := value.(json.Number); isNumber {
		f, _ := number.Float64()
		return f
	}
	return fmt.Sprint(value)
}

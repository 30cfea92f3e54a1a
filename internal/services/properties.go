package services

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Properties are a resource's, under AWS's names, as decoded JSON. A value of any other Go type is one that only
// CloudFormation can work out, such as a reference.
type Properties map[string]any

// Opaque stands for text that is secret or not known. Two are equal if they stand for the same text.
type Opaque string

// Config is one object's resource, as a rule sees it.
type Config struct {
	Properties
	HasAllowFrom bool
	// IsSecret reports whether a part of the properties holds a secret.
	IsSecret func(any) bool
	// IsOwnRegion reports whether a part of the properties names the stack's region.
	IsOwnRegion func(any) bool
}

// Test is a pure predicate over a configuration.
type Test func(Config) bool

// At returns the value at a path, or nil.
func (p Properties) At(path ...string) any { return dig(map[string]any(p), path...) }

// Has is true for a property that is set, and not to "".
func (p Properties) Has(name string) bool { return p[name] != nil && p[name] != "" }

// Literal returns a top-level scalar as text, and "" if it is absent. It is not known if it holds a reference.
func (p Properties) Literal(name string) (text string, known bool) {
	switch value := p[name].(type) {
	case nil:
		return "", true
	case string:
		return value, !strings.Contains(value, "{{resolve:")
	case json.Number:
		return value.String(), true
	case bool:
		return strconv.FormatBool(value), true
	default:
		return "", false
	}
}

// Is tests a top-level property against values, ignoring case. An absent one equals "", and a reference equals nothing.
func (p Properties) Is(name string, values ...string) bool {
	text, known := p.Literal(name)
	return known && slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(text, value) })
}

func dig(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// isText is true for a string that is not empty, and for a value that CloudFormation works out.
func isText(value any) bool {
	switch value.(type) {
	case nil, bool, json.Number, []any, map[string]any:
		return false
	default:
		return value != ""
	}
}

func isSet(name string) Test { return func(c Config) bool { return c.At(name) != nil } }

func isUnset(name string) Test { return func(c Config) bool { return c.At(name) == nil } }

func isOn(name string) Test { return isOneOf(name, "true") }

func isOneOf(name string, values ...string) Test {
	return func(c Config) bool { return c.Is(name, values...) }
}

func always(Properties) bool { return true }

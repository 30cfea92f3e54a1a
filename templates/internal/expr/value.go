package expr

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// AsMap returns the fields of an object or an intrinsic, and nil for anything else.
func AsMap(value any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		return value
	case Intrinsic:
		return value
	default:
		return nil
	}
}

// OrEmpty returns an empty object for nil.
func OrEmpty(fields map[string]any) map[string]any {
	if fields == nil {
		return map[string]any{}
	}
	return fields
}

// Dig returns the value at a path of keys, or nil.
func Dig(value any, path ...string) any {
	for _, key := range path {
		value = AsMap(value)[key]
	}
	return value
}

// Extract returns what a value holds at a path. Where it cannot look inside, it returns the whole.
func Extract(value any, path []string) any {
	if _, _, isCall := Call(value); isCall || len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case []any:
		if path[0] == "*" {
			path = path[1:]
		}
		var found []any
		for _, item := range value {
			if part := Extract(item, path); part != nil {
				found = append(found, part)
			}
		}
		if found == nil {
			return nil
		}
		return found
	case map[string]any:
		if path[0] != "*" {
			return Extract(value[path[0]], path[1:])
		}
		found := map[string]any{}
		for key, field := range value {
			if part := Extract(field, path[1:]); part != nil {
				found[key] = part
			}
		}
		if len(found) == 0 {
			return nil
		}
		return found
	default:
		return value
	}
}

// Walk visits a value and everything below it.
func Walk(value any, visit func(any)) {
	visit(value)
	if list, ok := value.([]any); ok {
		for _, item := range list {
			Walk(item, visit)
		}
	}
	for _, field := range AsMap(value) {
		Walk(field, visit)
	}
}

// ContainsText reports whether any string in a value passes a test.
func ContainsText(value any, test func(string) bool) bool {
	found := false
	Walk(value, func(part any) {
		text, isText := part.(string)
		found = found || isText && test(text)
	})
	return found
}

// Clone copies a value into the types that decoded JSON has.
func Clone(value any) any {
	switch value := value.(type) {
	case nil, string, json.Number, bool:
		return value
	case Intrinsic:
		return Clone(map[string]any(value))
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, field := range value {
			copied[key] = Clone(field)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = Clone(item)
		}
		return copied
	default:
		// Only Cairn's own values get here, and they always encode.
		text, _ := Compact(map[string]any{"value": value})
		wrapped, _ := DecodeObject([]byte(text))
		return wrapped["value"]
	}
}

// ScalarText returns a scalar as CloudFormation sees it: 5432 and "5432" are the same.
func ScalarText(value any) (string, bool) {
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

// AllText returns values as text, if all are scalars.
func AllText(values []any) ([]string, bool) {
	texts := make([]string, len(values))
	for i, value := range values {
		var known bool
		if texts[i], known = ScalarText(value); !known {
			return nil, false
		}
	}
	return texts, true
}

// IsTrue accepts true as a boolean or as text.
func IsTrue(value any) bool {
	text, _ := ScalarText(value)
	return strings.EqualFold(text, "true")
}

// Same compares values as CloudFormation does.
func Same(a, b any) bool { return reflect.DeepEqual(Normal(a), Normal(b)) }

// Normal turns every scalar into text.
func Normal(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = Normal(field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Normal(item)
		}
		return items
	default:
		if text, isScalar := ScalarText(value); isScalar {
			return text
		}
		return value
	}
}

// SortedKeys gives a map a fixed order.
func SortedKeys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// SortedSet returns each value once. It is never nil, since a fingerprint covers its JSON.
func SortedSet(values []string) []string {
	set := append([]string{}, values...)
	slices.Sort(set)
	return slices.Compact(set)
}

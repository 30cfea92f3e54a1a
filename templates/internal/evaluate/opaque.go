package evaluate

import (
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// In a state, a flag goes before text that only stands for a value. So it is in all text that is built from that value.
const (
	// secretFlag is followed by the secret's mark, which tells one secret from another.
	secretFlag = "\x00secret:"
	// UnknownFlag is followed by the token of an unknown value.
	UnknownFlag = "\x00unknown\x00"
)

// MarkUnknown notes in the record that a parameter holds a token, so that Compare knows it of the earlier deployment too.
func MarkUnknown(marks stored.Marks, parameter string) { marks.Set("unknown "+parameter, "token") }

func isMarkedUnknown(marks stored.Marks, parameter string) bool {
	return len(marks) > 0 && marks.Of("unknown "+parameter) != ""
}

// flagUnknown flags a parameter's text, or each item of its list.
func flagUnknown(value any) any {
	items, isList := value.([]any)
	if !isList {
		text, _ := value.(string)
		return UnknownFlag + text
	}
	flagged := make([]any, len(items))
	for i, item := range items {
		flagged[i] = flagUnknown(item)
	}
	return flagged
}

// UnknownPlace flags the tokens that stand for a place.
func UnknownPlace(tokens scope.Place) scope.Place {
	return scope.Place{AccountID: UnknownFlag + tokens.AccountID, Region: UnknownFlag + tokens.Region,
		Partition: UnknownFlag + tokens.Partition}
}

// IsSecret is true for text that is built from a secret parameter.
func IsSecret(text string) bool { return strings.Contains(text, secretFlag) }

// IsUnknown is true for text that is built from a token. A user could write the flag, so a guard may rely on this
// only in a deployment that has tokens.
func IsUnknown(text string) bool { return strings.Contains(text, UnknownFlag) }

func isOpaque(text string) bool { return IsSecret(text) || IsUnknown(text) }

// canSplit is false where the separator might be inside a value that is not in view. Bind keeps ListSeparator out of values.
func canSplit(text, separator string) bool {
	return !isOpaque(text) || separator == expr.ListSeparator && !IsSecret(text)
}

// ForRules returns a resource's properties as a service's CheckUpdate takes them.
func ForRules(r Resource) services.Properties {
	return expr.AsMap(markOpaque(expr.Normal(r.Properties)))
}

// markOpaque changes a value in place.
func markOpaque(value any) any {
	switch value := value.(type) {
	case string:
		if isOpaque(value) {
			return services.Opaque(value)
		}
	case []any:
		for i, item := range value {
			value[i] = markOpaque(item)
		}
	case map[string]any:
		for key, field := range value {
			value[key] = markOpaque(field)
		}
	}
	return value
}

package evaluate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// Frame is what a template holds around its resources' properties, without Cairn's own marks. Only a plan needs it.
type Frame struct {
	// Attributes holds, by logical ID, the keys beside Type, Properties and Condition.
	Attributes map[string]map[string]any
	// Sections holds the keys beside Resources and Parameters. It leaves out the outputs whose condition is false.
	Sections map[string]any
	// Parameters holds the parameters' values.
	Parameters map[string]any
	// HasTokens is true if a parameter or the place is unknown.
	HasTokens bool
}

// FrameOf evaluates a stack's frame. One that cannot be evaluated is given as it is written.
func FrameOf(document map[string]any, parameters map[string]string, marks stored.Marks, place scope.Place) *Frame {
	values := parameterValues(document, parameters, marks)
	e := newEvaluator(document, maps.Clone(values), place)
	f := frameOf(document, e.Value, e.IsOff)
	if e.Err() != nil {
		f = frameOf(document, func(value any) any { return value }, func(any) bool { return false })
	}
	f.Parameters = without(values, stored.RecordParameters()...)
	f.HasTokens = IsUnknown(place.Region) ||
		slices.ContainsFunc(expr.SortedKeys(values), func(name string) bool { return isMarkedUnknown(marks, name) })
	return f
}

func frameOf(document map[string]any, value func(any) any, isOff func(condition any) bool) *Frame {
	each := func(fields map[string]any) map[string]any {
		if metadata := expr.AsMap(fields["Metadata"]); metadata != nil {
			fields["Metadata"] = without(metadata, stored.MetadataKey)
		}
		for key, field := range fields {
			fields[key] = value(field)
			if inner := expr.AsMap(fields[key]); fields[key] == nil || inner != nil && len(inner) == 0 {
				delete(fields, key)
			}
		}
		return fields
	}
	f := &Frame{Attributes: map[string]map[string]any{}}
	for logicalID, r := range expr.AsMap(document["Resources"]) {
		if !isOff(expr.Dig(r, "Condition")) {
			f.Attributes[logicalID] = each(without(expr.AsMap(r), "Type", "Properties", "Condition"))
		}
	}
	outputs := without(expr.AsMap(document["Outputs"]))
	maps.DeleteFunc(outputs, func(_ string, output any) bool { return isOff(expr.Dig(output, "Condition")) })
	sections := without(document, "Resources", "Parameters")
	sections["Outputs"] = outputs
	f.Sections = each(sections)
	return f
}

// without returns a copy that is never nil.
func without(fields map[string]any, keys ...string) map[string]any {
	copied := expr.OrEmpty(maps.Clone(fields))
	for _, key := range keys {
		delete(copied, key)
	}
	return copied
}

// ReplaceSecrets puts a label in the place of each secret in text. Label is given the secret as Frame.Parameters has it,
// and returns "" for text that only imitates one.
func ReplaceSecrets(text string, label func(secret string) string) string {
	var out strings.Builder
	for start := strings.Index(text, secretFlag); start >= 0; start = strings.Index(text, secretFlag) {
		end := start + 2 + strings.IndexByte(text[start+1:], 0)
		replacement := label(text[start:end])
		if replacement == "" {
			// What seemed to end it may be the start of a real one.
			end, replacement = start+1, "\x00"
		}
		out.WriteString(text[:start] + replacement)
		text = text[end:]
	}
	return out.String() + text
}

package templates

import (
	"maps"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
)

const (
	// unknownFlag goes before each token in a state, and so into all text that is built from one.
	unknownFlag     = "\x00unknown\x00"
	unknownFlagJSON = `\u0000unknown\u0000`
)

// markUnknown notes in the record that a parameter holds a token, so that Compare knows it of the earlier deployment too.
func markUnknown(marks stored.Marks, parameter string) { marks.Set("unknown "+parameter, "token") }

func isMarkedUnknown(marks stored.Marks, parameter string) bool {
	return len(marks) > 0 && marks.Of("unknown "+parameter) != ""
}

// flagUnknown flags a parameter's text, or each item of its list.
func flagUnknown(value any) any {
	items, isList := value.([]any)
	if !isList {
		text, _ := value.(string)
		return unknownFlag + text
	}
	flagged := make([]any, len(items))
	for i, item := range items {
		flagged[i] = flagUnknown(item)
	}
	return flagged
}

func unknownPlace(tokens Place) Place {
	return Place{AccountID: unknownFlag + tokens.AccountID, Region: unknownFlag + tokens.Region, Partition: unknownFlag + tokens.Partition}
}

// isOpaque is true for text in a state that only stands for a secret or an unknown value.
func isOpaque(text string) bool {
	return strings.Contains(text, secretToken) || strings.Contains(text, unknownFlag)
}

// canSplit is false where the separator might be inside a value that is not in view. Bind keeps listSeparator out of values.
func canSplit(text, separator string) bool {
	return !isOpaque(text) || separator == listSeparator && !strings.Contains(text, secretToken)
}

// isUnknown is true for text that is built from a token. With no tokens it is false, so writing the flag escapes no check.
func (d *Deployment) isUnknown(text string) bool {
	return d.hasUnknown && strings.Contains(text, unknownFlag)
}

// knownParameters returns the parameters with the bare flag in the place of each unknown one.
func (d *Deployment) knownParameters() map[string]string {
	known := maps.Clone(d.Parameters)
	for name := range known {
		if d.hasUnknown && isMarkedUnknown(stored.MarksOf(d.Record), name) {
			known[name] = unknownFlag
		}
	}
	return known
}

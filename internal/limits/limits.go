// Package limits says how large the input may be, for the operator and the command line alike. docs/limits.md lists the
// limits. Each is above what can really be deployed, so it may rise and must not fall.
package limits

import (
	"fmt"
	"strconv"
)

// Limits on an object.
const (
	// Depth bounds the nesting of objects and lists.
	Depth = 256
	// Values bounds the keys and values in a spec. Decoded, each takes many times the room of its text.
	Values = 100_000
	// SpecBytes bounds a spec. Its properties all go into a template, which CloudFormation limits to this.
	SpecBytes = 1_000_000
	// TemplateBytes bounds a template as people write it, with its comments.
	TemplateBytes = 1 << 20
	// TemplateSpecBytes bounds the spec of a Stack or a Blueprint: a template, and room for the rest.
	TemplateSpecBytes = TemplateBytes + 128<<10
	// SmallSpecBytes is no limit. A longer spec deploys only through an Account's templateBucket, or is mostly comments,
	// so it is rare and not worth holding in memory.
	SmallSpecBytes = 64 << 10
)

// Excess is the error for input that is past a limit. It holds none of that input.
type Excess struct {
	// Field is a path such as spec.overrides.
	Field string
	// Message gives the limit and the fix.
	Message string
}

func (e *Excess) Error() string { return e.Field + ": " + e.Message }

// Past words a refusal, such as "has 1,200 bytes, and the limit is 1,000: split it".
func Past(count int, unit string, limit int, fix string) string {
	return fmt.Sprintf("has %s %s, and the limit is %s: %s", Number(count), unit, Number(limit), fix)
}

// Number writes a count with commas between the thousands.
func Number(count int) string {
	text := strconv.Itoa(count)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

package diff

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/cairn-operator/cairn/internal/stored"
)

// Secret is shown in the place of a value that must not be.
const Secret = "(secret)"

// Masked is text with secrets in it.
type Masked struct {
	// Text is what may be shown: Secret, or the text with a label in the place of each secret.
	Text string
	// Labels holds those labels, and Identity whatever tells one set of secrets from another. Identity is never shown.
	Labels, Identity string
}

// Call is a function with its argument. It is shown whole while it is short.
type Call map[string]any

// null is JSON's own, which is not the same as a value that is not set.
type null struct{}

func (null) String() string { return "null" }

type form int

const (
	unset form = iota
	// plain has no parts: a number, a boolean, null, or an empty list or object.
	plain
	text
	list
	object
	call
)

func formOf(value any) form {
	switch value.(type) {
	case nil:
		return unset
	case string, Masked:
		return text
	case Call:
		return call
	}
	switch {
	case len(itemsOf(value)) > 0:
		return list
	case len(fieldsOf(value)) > 0:
		return object
	default:
		return plain
	}
}

func itemsOf(value any) []any {
	items, _ := value.([]any)
	return items
}

func fieldsOf(value any) map[string]any {
	if function, ok := value.(Call); ok {
		return function
	}
	fields, _ := value.(map[string]any)
	return fields
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case Call:
		b, ok := b.(Call)
		return ok && maps.EqualFunc(a, b, equal)
	default:
		return a == b
	}
}

// Show returns a value as JSON in printable ASCII, so that no character is invisible or looks like another.
func Show(value any) string {
	if value == nil {
		return ""
	}
	if masked, ok := value.(Masked); ok && masked.Text == Secret {
		return Secret
	}
	var out strings.Builder
	write(&out, value, false)
	return out.String()
}

// identities returns a text for each item that only an equal item has.
func identities(items []any) []string {
	all := make([]string, len(items))
	for i, item := range items {
		var out strings.Builder
		write(&out, item, true)
		all[i] = out.String()
	}
	return all
}

func write(out *strings.Builder, value any, withIdentity bool) {
	switch value := value.(type) {
	case string:
		out.WriteString(quote(value))
	case Masked:
		out.WriteString(quote(value.Text))
		if withIdentity {
			out.WriteString(quote(value.Identity))
		}
	case []any:
		out.WriteByte('[')
		for i, item := range value {
			if i > 0 {
				out.WriteByte(',')
			}
			write(out, item, withIdentity)
		}
		out.WriteByte(']')
	case map[string]any, Call:
		fields := fieldsOf(value)
		out.WriteByte('{')
		for i, key := range slices.Sorted(maps.Keys(fields)) {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(quote(key) + ":")
			write(out, fields[key], withIdentity)
		}
		out.WriteByte('}')
	case nil:
		out.WriteString(null{}.String())
	default:
		fmt.Fprint(out, value)
	}
}

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func quote(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 2)
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~' && r != '"' && r != '\\':
			out.WriteRune(r)
		case escapes[r] != "":
			out.WriteString(escapes[r])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	out.WriteByte('"')
	return out.String()
}

// maxKey is how much of a key a path holds, since every line below the key repeats it.
const maxKey = 200

var (
	plainKey = regexp.MustCompile(`^[\w:/@*+=-]+$`)
	topKey   = regexp.MustCompile(`^(\([^)]*\)|\["(\\.|[^"\\])*"[^\]]*\]|[^.\[ ]*)`)
)

// Child extends a path by a key. A key that could be read as anything else is in quotes.
func Child(path, key string) string {
	switch {
	case len(key) > maxKey:
		return path + "[" + quote(strings.ToValidUTF8(key[:maxKey], "")) + leftOut(len(key)-maxKey) + stored.ShortDigest(key) + "]"
	case !plainKey.MatchString(key):
		return path + "[" + quote(key) + "]"
	case path == "":
		return key
	default:
		return path + "." + key
	}
}

// Top returns the first key of a line's name.
func Top(name string) string { return topKey.FindString(name) }

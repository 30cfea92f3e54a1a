// Package printable fits text for people to read. It shortens lists, and escapes the characters with which a user's or AWS's
// text could steer a terminal, or change the order in which a line reads.
package printable

import (
	"fmt"
	"strings"
	"unicode"
)

// IsControl is true for C0 and C1 controls, DEL, the marks that set a direction, and the separators of lines.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line makes text one line. White space among the controls becomes a space, and the rest are escaped. It changes nothing
// in its own result.
func Line(text string) string {
	return Lines(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return ' '
		}
		return r
	}, text))
}

// Lines escapes every control but newline and tab, as \u001b. That means the same inside a quoted string of JSON or YAML.
func Lines(text string) string {
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	needsEscape := func(r rune) bool { return r != '\n' && r != '\t' && IsControl(r) }
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

package problem

import (
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
)

// MaxShownKey is how much of a user's key a message shows.
const MaxShownKey = 80

// Suggestion ends a message about an unknown name with the nearest known one, or with all of them if they are few.
func Suggestion(word string, known []string) string {
	if nearest := catalog.Nearest(word, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	if len(known) == 0 || len(known) > 12 {
		return ""
	}
	return "; the choices are " + strings.Join(known, ", ")
}

// Shorten cuts a user's text for a message.
func Shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

// ChildField extends a path by a user's key. Every value below the key pays for its length, so a long one is cut.
func ChildField(field, key string) string { return field + "." + Shorten(key, MaxShownKey) }

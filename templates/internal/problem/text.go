package problem

import (
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/limits"
)

// MaxShownKey is how much of a user's key a message shows.
const MaxShownKey = limits.ShownKey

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
func Shorten(text string, limit int) string { return limits.Shorten(text, limit) }

// ChildField extends a path by a user's key, and keeps it short.
func ChildField(field, key string) string { return limits.ChildField(field, key) }

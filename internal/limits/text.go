package limits

import (
	"strconv"
	"strings"
)

// ShownKey is how many characters of a user's key a message shows.
const ShownKey = 80

const (
	shownPath = 300
	ellipsis  = "..."
)

// Shorten cuts a user's text for a message.
func Shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + ellipsis
		}
	}
	return text
}

// Abridge cuts the middle out of a long message, whose start says what is wrong and whose end gives the fix.
func Abridge(message string) string {
	if len(message) <= MessageBytes {
		return message
	}
	const half = (MessageBytes - len(ellipsis)) / 2
	return strings.ToValidUTF8(message[:half]+ellipsis+message[len(message)-half:], "")
}

// ChildField extends a path by a user's key. Every value below the key pays for the path's length, so a long key is
// cut, and a long path grows no further.
func ChildField(field, key string) string {
	if len(field) > shownPath {
		return cutOff(field)
	}
	return field + "." + Shorten(key, ShownKey)
}

// ItemField is ChildField for an item of a list.
func ItemField(field string, index int) string {
	if len(field) > shownPath {
		return cutOff(field)
	}
	return field + "[" + strconv.Itoa(index) + "]"
}

// cutOff copies a path only once, however many values lie below it.
func cutOff(field string) string {
	if strings.HasSuffix(field, ellipsis) {
		return field
	}
	return field + ellipsis
}

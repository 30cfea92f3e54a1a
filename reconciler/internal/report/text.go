package report

import (
	"fmt"
	"strings"
)

// The most bytes in a condition's message, in a cause that one quotes, and in an Event's message.
const (
	MaxMessage = 1500
	MaxCause   = 900
	maxEvent   = 1000
)

// Cut shortens a message that passes a limit.
func Cut(message string, limit int) string {
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "..."
}

// Few joins names for a message, and counts those past the fifth.
func Few(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

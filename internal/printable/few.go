package printable

import (
	"fmt"
	"strings"
)

// Few joins names for a message, and counts those past the fifth.
func Few(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

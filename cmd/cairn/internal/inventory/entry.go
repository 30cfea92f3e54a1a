package inventory

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/services"
)

// entry is one thing that a file lists, whichever tool wrote it.
type entry struct {
	address         string
	name, namespace string
	// counterparts are what it may be.
	counterparts []services.Counterpart
	// field returns one of its fields as text, or "".
	field func(path string) string
	place
	// provider is the same for entries that are managed with the same settings, and so in the same place.
	provider string
	arn      string
	handle   handle
	// observed is true if the owner only reads it.
	observed bool
	leftOut  *LeftOut
	// besides are the further resources in it that are left out.
	besides []LeftOut
}

func (e *entry) leave(format string, args ...any) {
	if e.leftOut == nil {
		e.leftOut = &LeftOut{Address: e.address, Message: fmt.Sprintf(format, args...)}
	}
}

// values fills in a formula, and drops what cannot be an identifier.
func (e *entry) values(formula services.Formula) []string {
	return slices.DeleteFunc(formula.Fill(e.field), func(value string) bool { return !isPlain(value) })
}

// nonEmpty is a field's text if it is a list or an object with something in it. It is not plain, so it is never shown.
const nonEmpty = "\x00"

// isPlain reports whether text is fit to be shown, and to stand on one line of a script.
func isPlain(text string) bool {
	return len(text) <= limits.AddressBytes && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

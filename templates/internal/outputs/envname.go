package outputs

import (
	"regexp"
	"strings"
	"unicode"
)

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// EnvName returns an output's key in a ConfigMap: queueUrl is QUEUE_URL.
func EnvName(key string) string {
	letters := []rune(notAlphanumeric.ReplaceAllString(key, "_"))
	var name strings.Builder
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && letters[i-1] != '_' && startsWord(letters, i) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToUpper(letter))
	}
	return name.String()
}

// startsWord finds the R in masterDBRole, and passes over the N in roleARNs.
func startsWord(letters []rune, i int) bool {
	if !unicode.IsUpper(letters[i-1]) {
		return true
	}
	rest := letters[i+1:]
	plural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	return len(rest) > 0 && unicode.IsLower(rest[0]) && !plural
}

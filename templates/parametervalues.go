package templates

import (
	"cmp"
	"strings"

	"github.com/cairn-operator/cairn/internal/stored"
)

// parameterValues puts a token in the place of each secret.
func parameterValues(document map[string]any, given map[string]string, marks stored.Marks) map[string]any {
	values := clearValues(document, given)
	for name, declaration := range asMap(document["Parameters"]) {
		if isTrue(dig(declaration, "NoEcho")) {
			// Only a secret that was given has a mark. A default is in the template for all to read.
			fallback, _ := scalarText(dig(declaration, "Default"))
			values[name] = secretToken + cmp.Or(marks.Of(name), stored.Digest(fallback)) + "\x00"
		} else if isMarkedUnknown(marks, name) {
			values[name] = flagUnknown(values[name])
		}
	}
	return values
}

func clearValues(document map[string]any, given map[string]string) map[string]any {
	values := map[string]any{}
	for name, declaration := range asMap(document["Parameters"]) {
		fallback, _ := scalarText(dig(declaration, "Default"))
		value, set := given[name]
		if !set || value == readBack(fallback) {
			value = fallback
		}
		values[name] = value
		if kind, _ := dig(declaration, "Type").(string); isListType(kind) {
			items := []any{}
			for item := range strings.SplitSeq(value, ",") {
				items = append(items, strings.TrimSpace(item))
			}
			values[name] = items
		}
	}
	return values
}

func isListType(parameterType string) bool {
	return parameterType == "CommaDelimitedList" || strings.HasPrefix(parameterType, "List<")
}

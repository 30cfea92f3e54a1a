package expr

import (
	"regexp"
	"strings"
)

// resolvePattern finds a dynamic reference. CloudFormation has no escape for one, and runs it with the stack's credentials.
var resolvePattern = regexp.MustCompile(`(?i)\{\{\s*resolve\s*:`)

// ResolveAdvice ends a refusal of a dynamic reference.
const ResolveAdvice = "CloudFormation would run {{resolve:...}} with the stack's credentials; " +
	"write $(ssm:/path) or $(secretsmanager:name#key)"

// HasResolve reports whether text holds a dynamic reference, however it is spelt.
func HasResolve(text string) bool {
	return strings.Contains(text, "{{") && resolvePattern.MatchString(text)
}

// IsSecretReference reports whether text holds a dynamic reference to a secret.
func IsSecretReference(text string) bool {
	return strings.Contains(text, "{{resolve:secretsmanager:") || strings.Contains(text, "{{resolve:ssm-secure:")
}

// These stand, in text that is being checked, for a value that only CloudFormation will know.
const (
	// AnyText may hold braces: someone can choose it freely, as with a value in SSM.
	AnyText = "\x01"
	// AnyName has no braces, as with a resource's name or ARN.
	AnyName = "\x02"
)

// splicePattern finds the visible part of a dynamic reference beside such a value.
var splicePattern = regexp.MustCompile(strings.NewReplacer("TEXT", AnyText, "ANY", "["+AnyText+AnyName+"]").Replace(`(?i)` +
	strings.Join([]string{
		`\{\s*\{\s*(r(e(s(o(l(ve?)?)?)?)?)?)?\s*ANY`,
		`\{TEXT`,
		`TEXTTEXT`,
		`TEXT\s*\{\s*(r(e(s(o(l(ve?)?)?)?)?)?)?\s*ANY`,
		`ANY\s*\{?\s*resolve\s*:`,
		`TEXT(ANY|[\d:])*[a-z/](ANY|[\w/+=.@:!-])*\}\}`,
		`^[^{]*TEXT\}\}`,
	}, "|")))

// Splices returns where the text around AnyText or AnyName could make it part of a dynamic reference, each as a start
// and an end. It finds what can be seen: a value that holds nearly all of a reference leaves no sign.
func Splices(text string) [][]int {
	if !strings.ContainsAny(text, AnyText+AnyName) {
		return nil
	}
	return splicePattern.FindAllStringIndex(text, -1)
}

// SpliceAdvice ends the refusal of what Splices finds.
const SpliceAdvice = "a value that only CloudFormation knows could make {{resolve:...}} with the text beside it, " +
	"which would run with the stack's credentials; put other text between them, or store the whole as one value"

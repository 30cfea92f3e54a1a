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

// CountResolves counts the dynamic references in text.
func CountResolves(text string) int { return len(resolvePattern.FindAllStringIndex(text, -1)) }

// IsSecretReference reports whether text holds a dynamic reference to a secret.
func IsSecretReference(text string) bool {
	return strings.Contains(text, "{{resolve:secretsmanager:") || strings.Contains(text, "{{resolve:ssm-secure:")
}

package raw

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/cairn-operator/cairn/templates/internal/expr"
	"github.com/cairn-operator/cairn/templates/source"
)

// A few bytes of pattern can take seconds or gigabytes to compile or to match. Past these, checking is left to AWS.
const (
	maxPatternBytes   = 2048
	maxUnicodeClasses = 8
	maxInstructions   = 5000
	// maxMatchSteps bounds a pattern's instructions times a value's length.
	maxMatchSteps = 100_000
)

// anchoredPattern returns a parameter's AllowedPattern for a value of some length. It is nil for a pattern that is too
// dear, or that only Java understands, such as one with a lookahead. AWS checks those.
func anchoredPattern(declared source.Parameter, length int) *regexp.Regexp {
	if declared.Pattern == "" || strings.Contains(declared.Pattern, "&&") || isDearToParse(declared.Pattern) {
		return nil
	}
	text := "^(?:" + declared.Pattern + ")$"
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil
	}
	if size := instructions(tree); size > maxInstructions || size*length > maxMatchSteps {
		return nil
	}
	pattern, _ := regexp.Compile(text) // It is nil if it fails.
	return pattern
}

var ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z-]*i`)

// isDearToParse knows that Go folds the case of a range one character at a time, and copies a table for each \p.
func isDearToParse(pattern string) bool {
	return len(pattern) > maxPatternBytes || strings.Count(strings.ToLower(pattern), `\p`) > maxUnicodeClasses ||
		(!expr.IsASCII(pattern) || strings.Contains(pattern, `\x{`)) && ignoresCase.MatchString(pattern)
}

// instructions estimates the size of a pattern once its repeats are written out.
func instructions(tree *syntax.Regexp) int {
	size := 1
	switch tree.Op {
	case syntax.OpLiteral:
		size = len(tree.Rune)
	case syntax.OpCharClass:
		size += len(tree.Rune) / 32
	default:
		for _, sub := range tree.Sub {
			size += instructions(sub)
		}
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(tree.Min, tree.Max, 1)
	}
	return size
}

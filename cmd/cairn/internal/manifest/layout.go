package manifest

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// isNormalized reports whether YAML is laid out as Kustomize prints it: in block style, with sorted keys and no comments.
func isNormalized(n *yaml.Node) bool {
	if n.HeadComment+n.LineComment+n.FootComment != "" || n.Style&yaml.FlowStyle != 0 && len(n.Content) > 0 {
		return false
	}
	for i, child := range n.Content {
		followsKey := n.Kind == yaml.MappingNode && i >= 2 && i%2 == 0
		if !isNormalized(child) || followsKey && isOutOfOrder(n.Content[i-2].Value, child.Value) {
			return false
		}
	}
	return true
}

// isOutOfOrder judges only keys of letters, since Kustomize has an order of its own for digits and signs.
func isOutOfOrder(first, second string) bool {
	return first > second && !strings.ContainsFunc(first+second, func(c rune) bool { return !unicode.IsLetter(c) })
}

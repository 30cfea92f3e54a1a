package syntax

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// LineOf returns the line of a field such as spec.properties.tags[0].key, or
// of its nearest ancestor that root has. A key may hold dots, and may
// be written in brackets: metadata.labels[app.kubernetes.io/name].
func LineOf(root *yaml.Node, fieldPath string) int {
	line, n, rest := root.Line, root, "."+fieldPath
	for n != nil && rest != "" {
		var start *yaml.Node
		if start, n, rest = descend(n, rest); start != nil {
			line = start.Line
		}
	}
	return line
}

// descend takes one step of path. start is the step's key or list item, or nil if n has none.
func descend(n *yaml.Node, path string) (start, child *yaml.Node, rest string) {
	if n.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(n.Content) {
			return n.Content[i], n.Content[i], rest
		}
		return nil, nil, ""
	}
	for key, item := range Pairs(n) {
		// Nearly every key fails this, which is much cheaper than spelling it three ways.
		if !strings.HasPrefix(path[1:], key.Value) && !strings.HasPrefix(path, `["`) {
			continue
		}
		for _, step := range []string{"." + key.Value, "[" + key.Value + "]", "[" + strconv.Quote(key.Value) + "]"} {
			after, ok := strings.CutPrefix(path, step)
			whole := ok && (after == "" || after[0] == '.' || after[0] == '[')
			if whole && (start == nil || len(after) < len(rest)) {
				start, child, rest = key, item, after
			}
		}
	}
	return start, child, rest
}

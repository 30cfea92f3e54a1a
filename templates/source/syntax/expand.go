package syntax

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Expander replaces aliases and merge keys with what they stand for, and
// refuses duplicate keys. MaxNodes and MaxBytes cover all its calls together.
type Expander struct {
	// MaxDepth, MaxNodes and MaxBytes (of keys and values) apply after expansion.
	MaxDepth, MaxNodes, MaxBytes int
	// Key gives a key's name. If nil, the name is the key as it was written.
	Key func(*yaml.Node) (string, error)
	// MergeOverrides lets a merge key override the keys above it, as in kubectl.
	MergeOverrides bool

	nodes, bytes int
	// anchored holds what each anchor became, which its aliases share.
	anchored map[*yaml.Node]*yaml.Node
}

// Expand returns a tree of mappings, sequences and scalars only, in which
// every key is a scalar whose Value is its name. It shares nodes with root,
// and between the uses of an anchor. Errors are *Error.
func (e *Expander) Expand(root *yaml.Node) (*yaml.Node, error) {
	if err := e.measure(root, 1); err != nil {
		return nil, err
	}
	return e.expand(root)
}

// measure counts what a node will expand to, and builds nothing.
func (e *Expander) measure(n *yaml.Node, depth int) error {
	at := n
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	e.nodes++
	e.bytes += len(n.Value)
	switch {
	case depth > e.MaxDepth:
		return Errorf(at, "nested more than %d levels deep, or an alias contains itself", e.MaxDepth)
	case e.nodes > e.MaxNodes:
		return Errorf(at, "more than %d keys and values once aliases are expanded; split the text", e.MaxNodes)
	case e.bytes > e.MaxBytes:
		return Errorf(at, "more than %d bytes once aliases are expanded; split the text", e.MaxBytes)
	}
	for _, child := range n.Content {
		if err := e.measure(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expander) expand(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind == yaml.ScalarNode {
		return n, nil
	}
	if done := e.anchored[n]; done != nil {
		return done, nil
	}
	content, err := e.content(n)
	if err != nil {
		return nil, err
	}
	out := n
	if !slices.Equal(content, n.Content) {
		changed := *n
		changed.Content, out = content, &changed
	}
	if n.Anchor != "" {
		if e.anchored == nil {
			e.anchored = map[*yaml.Node]*yaml.Node{}
		}
		e.anchored[n] = out
	}
	return out, nil
}

func (e *Expander) content(n *yaml.Node) ([]*yaml.Node, error) {
	if n.Kind == yaml.MappingNode {
		return e.mapping(n)
	}
	items := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		var err error
		if items[i], err = e.expand(item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (e *Expander) mapping(n *yaml.Node) ([]*yaml.Node, error) {
	out := entries{index: map[string]int{}}
	written := map[string]int{}
	for rawKey, rawValue := range Pairs(n) {
		key, err := e.key(rawKey)
		if err != nil {
			return nil, err
		}
		value, err := e.expand(rawValue)
		if err != nil {
			return nil, err
		}
		if key.Tag == "!!merge" {
			if err := e.merge(&out, value); err != nil {
				return nil, err
			}
			continue
		}
		if line, ok := written[key.Value]; ok {
			return nil, Errorf(rawKey, "duplicate key %q, first on line %d; remove one", key.Value, line)
		}
		written[key.Value] = rawKey.Line
		out.put(key, value, true)
	}
	return out.node.Content, nil
}

func (e *Expander) key(raw *yaml.Node) (*yaml.Node, error) {
	key, err := e.expand(raw)
	if err != nil {
		return nil, err
	}
	if key.Kind != yaml.ScalarNode {
		return nil, Errorf(raw, "a key must be text; quote a value that starts with {{")
	}
	if key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0") {
		return nil, Errorf(raw, "this key is indented with no-break spaces; replace them with spaces")
	}
	if e.Key == nil {
		return key, nil
	}
	name, err := e.Key(key)
	if err != nil || name == key.Value {
		return key, err
	}
	renamed := *key
	renamed.Value = name
	return &renamed, nil
}

func (e *Expander) merge(into *entries, value *yaml.Node) error {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	merged := entries{index: map[string]int{}}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode || source.ShortTag() != "!!map" {
			return Errorf(source, "<< needs a mapping or a list of mappings, with no tag")
		}
		for key, value := range Pairs(source) {
			merged.put(key, value, false)
		}
	}
	for key, value := range Pairs(&merged.node) {
		into.put(key, value, e.MergeOverrides)
	}
	return nil
}

// entries builds a mapping in order.
type entries struct {
	node  yaml.Node
	index map[string]int
}

func (m *entries) put(key, value *yaml.Node, override bool) {
	if i, ok := m.index[key.Value]; !ok {
		m.index[key.Value] = len(m.node.Content)
		m.node.Content = append(m.node.Content, key, value)
	} else if override {
		m.node.Content[i], m.node.Content[i+1] = key, value
	}
}

// Pairs yields the keys and values of a mapping, in order. n may be nil.
func Pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n != nil && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// Field returns the value of a mapping's key, or nil. n may be nil or no mapping.
func Field(n *yaml.Node, name string) *yaml.Node {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	for key, value := range Pairs(n) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

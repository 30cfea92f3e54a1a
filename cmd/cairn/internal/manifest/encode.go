package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/source/syntax"
)

// encoder writes one object's nodes as JSON, with its keys in order. It builds no maps on the way, which would take
// more room than the nodes do.
type encoder struct {
	out     bytes.Buffer
	json    *json.Encoder
	scalars scalars
}

func encode(n *yaml.Node) ([]byte, error) {
	e := &encoder{scalars: scalars{}}
	e.json = json.NewEncoder(&e.out)
	e.json.SetEscapeHTML(false)
	err := e.node(n)
	return e.out.Bytes(), err
}

func (e *encoder) node(n *yaml.Node) error {
	switch n.Kind {
	case yaml.MappingNode:
		return e.mapping(n)
	case yaml.SequenceNode:
		return e.each('[', len(n.Content), ']', func(i int) error { return e.node(n.Content[i]) })
	}
	value, err := e.scalars.decode(n)
	if err != nil {
		return err
	}
	return e.value(value)
}

func (e *encoder) mapping(n *yaml.Node) error {
	pairs := slices.SortedFunc(slices.Chunk(n.Content, 2), func(a, b []*yaml.Node) int { return cmp.Compare(a[0].Value, b[0].Value) })
	return e.each('{', len(pairs), '}', func(i int) error {
		if err := e.value(pairs[i][0].Value); err != nil {
			return err
		}
		e.out.WriteByte(':')
		return e.node(pairs[i][1])
	})
}

func (e *encoder) each(opening byte, count int, closing byte, write func(int) error) error {
	e.out.WriteByte(opening)
	for i := range count {
		if i > 0 {
			e.out.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	e.out.WriteByte(closing)
	return nil
}

func (e *encoder) value(value any) error {
	if err := e.json.Encode(value); err != nil {
		return err
	}
	e.out.Truncate(e.out.Len() - len("\n"))
	return nil
}

// checkSize refuses an object that no API server would store, before its aliases are written out.
func checkSize(d Document) error {
	values, size := 0, 0
	var count func(*yaml.Node)
	count = func(n *yaml.Node) {
		values, size = values+1, size+len(n.Value)
		for _, child := range n.Content {
			count(child)
		}
	}
	count(d.root)
	subject := limits.Shorten(d.Kind+"/"+d.Name, 4*limits.ShownKey)
	switch {
	case size > limits.DocumentBytes:
		return syntax.Errorf(d.root, "%s %s", subject, limits.Past(size, "bytes", limits.DocumentBytes, "split it"))
	case values > limits.DocumentValues && d.Kind != "CustomResourceDefinition":
		return syntax.Errorf(d.root, "%s %s", subject, limits.Past(values, "keys and values", limits.DocumentValues, "split it"))
	default:
		return nil
	}
}

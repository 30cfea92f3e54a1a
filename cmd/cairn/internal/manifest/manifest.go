// Package manifest reads Kubernetes manifests as people save them, and
// remembers the line of every field. Values mean what they mean to kubectl.
package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/source/syntax"
)

// Document is one Kubernetes object. Namespace and Name may be empty.
type Document struct {
	File string
	Line int

	APIVersion, Kind, Namespace, Name string
	// JSON is the whole object.
	JSON []byte
	// Normalized is true if its whole file is laid out as Kustomize prints one, which people and Helm seldom do.
	Normalized bool

	// root is dropped once the object is encoded: it takes many times the room of lines.
	root  *yaml.Node
	lines *syntax.Lines
}

// LineOf returns the line of a field such as spec.properties.tags[0].key, or of
// its nearest ancestor that the document has.
func (d Document) LineOf(fieldPath string) int {
	if d.lines == nil {
		return d.Line
	}
	return d.lines.Of(fieldPath)
}

// Read returns the objects in the files that ReadFiles finds, in order.
func Read(paths []string, stdin io.Reader) ([]Document, error) {
	files, err := ReadFiles(paths, stdin)
	if err != nil {
		return nil, err
	}
	var documents []Document
	for _, file := range files {
		found, err := Parse(file)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// Parse returns the objects in one file. Lists give their items, and empty
// documents give nothing.
func Parse(file File) ([]Document, error) {
	documents, err := ParseUnlocated(file)
	if err != nil {
		return nil, Locate(file.Name, err)
	}
	return documents, nil
}

// ParseUnlocated is Parse for a caller that rewords the error before it calls Locate.
func ParseUnlocated(file File) ([]Document, error) {
	// A List and its items add two levels, and a scalar counts as one.
	expander := syntax.Expander{
		MaxDepth: limits.Depth + 3, MaxNodes: limits.FileValues, MaxBytes: limits.FileBytes, Key: keyNames{}.of, MergeOverrides: true,
	}
	c, normalized := collector{file: file.Name}, true
	err := syntax.EachDocument(file.Text, func(root *yaml.Node) error {
		expanded, err := expander.Expand(root)
		if err != nil {
			return err
		}
		normalized = normalized && isNormalized(root)
		return c.add(expanded, "", "")
	})
	for i := range c.documents {
		c.documents[i].Normalized = normalized
	}
	return c.documents, err
}

// Locate starts an error with FILE:LINE:COLUMN, or with FILE if it has no position.
func Locate(file string, err error) error {
	var fault *syntax.Error
	if errors.As(err, &fault) {
		return fmt.Errorf("%s:%d:%d: %s", file, fault.Line, fault.Column, fault.Message)
	}
	return fmt.Errorf("%s: %w", file, err)
}

type collector struct {
	file      string
	documents []Document
}

// add collects an object or a list of them. The items of a typed list may
// leave out apiVersion and kind, so the list passes its own down.
func (c *collector) add(n *yaml.Node, apiVersion, kind string) error {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			if err := c.add(item, apiVersion, kind); err != nil {
				return err
			}
		}
		return nil
	}
	d, err := identify(n, apiVersion, kind)
	if err != nil {
		return err
	}
	itemKind, isList := strings.CutSuffix(d.Kind, "List")
	// Some kinds only sound like lists (EC2PrefixList). They have a name and no items.
	if items := syntax.Field(n, "items"); isList && (items != nil || d.Name == "" && syntax.Field(n, "spec") == nil) {
		if items == nil || items.ShortTag() == "!!null" {
			return nil
		}
		if itemKind == "" {
			return c.add(items, "", "")
		}
		return c.add(items, d.APIVersion, itemKind)
	}
	if err := checkSize(d); err != nil {
		return err
	}
	d.File = c.file
	d.JSON, err = encode(withType(d))
	d.root, d.lines = nil, syntax.NewLines(n)
	c.documents = append(c.documents, d)
	return err
}

// withType returns an object's mapping with the apiVersion and kind that it was found to have.
func withType(d Document) *yaml.Node {
	typed := &yaml.Node{Kind: yaml.MappingNode}
	for _, text := range []string{"apiVersion", d.APIVersion, "kind", d.Kind} {
		typed.Content = append(typed.Content, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text})
	}
	for key, item := range syntax.Pairs(d.root) {
		if key.Value != "apiVersion" && key.Value != "kind" {
			typed.Content = append(typed.Content, key, item)
		}
	}
	return typed
}

func identify(n *yaml.Node, apiVersion, kind string) (Document, error) {
	d := Document{Line: n.Line, root: n}
	if n.Kind != yaml.MappingNode {
		return d, syntax.Errorf(n, "expected a Kubernetes object, with apiVersion and kind")
	}
	metadata := syntax.Field(n, "metadata")
	for _, field := range []struct {
		parent *yaml.Node
		name   string
		into   *string
	}{{n, "apiVersion", &d.APIVersion}, {n, "kind", &d.Kind}, {metadata, "namespace", &d.Namespace}, {metadata, "name", &d.Name}} {
		if node := syntax.Field(field.parent, field.name); node != nil && !readText(node, field.into) {
			return d, syntax.Errorf(node, "%s must be text; quote it", field.name)
		}
	}
	d.APIVersion, d.Kind = cmp.Or(d.APIVersion, apiVersion), cmp.Or(d.Kind, kind)
	switch {
	case d.Kind == "" && syntax.Field(n, "Resources") != nil:
		return d, syntax.Errorf(n, "this is a CloudFormation template, not a Kubernetes object; pass it to cairn convert as a file of its own")
	case d.Kind == "":
		return d, syntax.Errorf(n, "the object has no kind; add one, or leave this file out")
	case d.APIVersion == "" && d.Kind != "List":
		return d, syntax.Errorf(n, "the %s has no apiVersion; add one", d.Kind)
	}
	return d, nil
}

func readText(n *yaml.Node, into *string) bool {
	if n.Kind != yaml.ScalarNode {
		return false
	}
	encoded, err := encode(n)
	return err == nil && json.Unmarshal(encoded, into) == nil
}

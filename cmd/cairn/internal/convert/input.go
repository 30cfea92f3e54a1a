package convert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
)

// leaf is one scalar of the input. Moving a leaf does not count as carrying it over: a converter must take it, which
// sets taken. Each leaf that is not taken is reported.
type leaf struct {
	value any
	taken bool
	// reason explains why it was left, if a converter knows.
	reason string
}

// branch remembers where leaves stood before they were moved.
type branch struct {
	parent *branch
	// key is the branch's name in a mapping. In a list, index is its place, and is otherwise -1.
	key      string
	index    int
	leaf     *leaf
	children []*branch
}

// input is one object or one template. Its tree holds maps, lists and *leaf.
type input struct {
	file, subject                string
	group, kind, namespace, name string
	lineOf                       func(path string) int

	tree     map[string]any
	original *branch
	notes    []Note
}

func newDocumentInput(d manifest.Document, namespace string) (*input, error) {
	var content map[string]any
	if err := decodeJSON(d.JSON, &content); err != nil {
		return nil, manifest.Locate(d.File, err)
	}
	group, _, _ := strings.Cut(d.APIVersion, "/")
	in := &input{
		file: d.File, subject: d.Kind + "/" + d.Name, lineOf: d.LineOf,
		group: group, kind: d.Kind, namespace: cmp.Or(d.Namespace, namespace), name: d.Name,
	}
	in.load(content)
	return in, nil
}

func decodeJSON(text []byte, into any) error {
	if !json.Valid(text) {
		return json.Unmarshal(text, into) // for its error
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (in *input) load(content map[string]any) {
	in.original = &branch{}
	in.tree = asMap(track(content, in.original))
}

// track copies v with a leaf for each scalar. Nulls mean "not set", and are left out.
func track(v any, at *branch) any {
	child := func(key string, index int) *branch {
		at.children = append(at.children, &branch{parent: at, key: key, index: index})
		return at.children[len(at.children)-1]
	}
	switch v := v.(type) {
	case map[string]any:
		out := map[string]any{}
		for _, key := range sortedKeys(v) {
			if v[key] != nil {
				out[key] = track(v[key], child(key, -1))
			}
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = track(item, child("", i))
		}
		return out
	}
	at.leaf = &leaf{value: v}
	return at.leaf
}

// path is put together only for a note, since every leaf would pay for the length of each key above it.
func (b *branch) path() string {
	switch {
	case b.parent == nil:
		return ""
	case b.index >= 0:
		return limits.Abridge(fmt.Sprintf("%s[%d]", b.parent.path(), b.index))
	default:
		return limits.Abridge(joinPath(b.parent.path(), limits.Abridge(b.key)))
	}
}

func joinPath(parent, key string) string {
	switch {
	case parent == "":
		return key
	case strings.ContainsAny(key, ".[]"):
		return parent + "[" + key + "]"
	}
	return parent + "." + key
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (in *input) note(field, format string, args ...any) {
	in.notes = append(in.notes, Note{
		File: in.file, Line: in.lineOf(field), Subject: in.subject, Field: field, Message: fmt.Sprintf(format, args...),
	})
}

func (in *input) lose(field, format string, args ...any) {
	in.note(field, format, args...)
	in.notes[len(in.notes)-1].Lost = true
}

// skip reports the whole input as not converted.
func (in *input) skip(reason string) {
	in.original = &branch{}
	in.lose("", "%s", reason)
}

func (in *input) noteLeftovers() {
	all := in.original.leftovers()
	for _, left := range all[:min(len(all), maxLeftovers)] {
		in.lose(left.at.path(), "%s", cmp.Or(left.reason, "Cairn has no such field"))
	}
	if len(all) > maxLeftovers {
		in.lose("", "%d more fields, which are not listed", len(all)-maxLeftovers)
	}
}

// maxLeftovers is how many are listed of one input. It allows a few for each resource of the largest template.
const maxLeftovers = 3 * limits.Resources

type leftover struct {
	at     *branch
	reason string
}

// leftovers lists what was not taken. A whole branch is one entry if all its leaves were left for the same reason.
func (b *branch) leftovers() []leftover {
	if b.leaf != nil && !b.leaf.taken {
		return []leftover{{b, b.leaf.reason}}
	}
	var all []leftover
	for _, child := range b.children {
		all = append(all, child.leftovers()...)
	}
	sameReason := !slices.ContainsFunc(all, func(l leftover) bool { return l.reason != all[0].reason })
	belowTheTop := b.parent != nil && (b.parent.parent != nil || strings.ContainsAny(b.key, ".["))
	if len(all) > 0 && sameReason && belowTheTop && !b.anyTaken() {
		return []leftover{{b, all[0].reason}}
	}
	return all
}

func (b *branch) anyTaken() bool {
	return b.leaf != nil && b.leaf.taken || slices.ContainsFunc(b.children, (*branch).anyTaken)
}

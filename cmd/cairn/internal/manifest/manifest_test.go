package manifest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/limits"
)

const (
	head  = "apiVersion: v1\nkind: A\n"
	queue = `# The queue of the café
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata:
  name: orders
  namespace: shop
  labels:
    app: shop
    app.kubernetes.io/name: shop
spec:
  properties:
    tags:
      - key: menu
        value: |
          crème
          🍮
      - value: b
        key: a
`
)

func read(text string) ([]manifest.Document, error) {
	return manifest.Read([]string{"-"}, strings.NewReader(text))
}

func readOne(t *testing.T, text string) manifest.Document {
	t.Helper()
	documents, err := read(text)
	require.NoError(t, err, text)
	require.Len(t, documents, 1)
	return documents[0]
}

var shapes = map[string]string{
	"":            "",
	"# nothing\n": "",
	"kind: List\napiVersion: v1\nitems: null":                                                           "",
	"---\n# Source: a.yaml\n---\n# Source: b.yaml\n" + head + "---\n\n---\n" + head + "...\n":           "v1/A:5 v1/A:10",
	"\ufeff" + head + "---\n\ufeff" + head:                                                              "v1/A:1 v1/A:4",
	"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: g/v2, kind: B}":                                 "g/v2/B:4",
	"apiVersion: g/v1\nkind: BList\nitems:\n- metadata: {name: b}":                                      "g/v1/B:4",
	"apiVersion: g/v1\nkind: EC2PrefixList\nmetadata: {name: b}":                                        "g/v1/EC2PrefixList:1",
	"[\n\t{\"apiVersion\": \"g\\/v1\", \"kind\": \"A\"},\n\t{\"apiVersion\": \"v1\", \"kind\": \"B\"}]": "g/v1/A:2 v1/B:3",
	`{"apiVersion":"v1","kind":"A"}` + "\n" + `{"apiVersion":"v1","kind":"B"}`:                          "v1/A:1 v1/B:2",
	`{"apiVersion":"v1","kind":"A"}` + "\n---\n" + head:                                                 "v1/A:1 v1/A:3",
}

func TestDocumentsListsAndStreamsGiveTheirObjects(t *testing.T) {
	for text, want := range shapes {
		documents, err := read(text)
		require.NoError(t, err, text)
		var got []string
		for _, d := range documents {
			got = append(got, fmt.Sprintf("%s/%s:%d", d.APIVersion, d.Kind, d.Line))
			assert.Contains(t, string(d.JSON), fmt.Sprintf(`"kind":%q`, d.Kind))
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
	}
}

func TestEncodingsAndLineEndsChangeNothing(t *testing.T) {
	want := readOne(t, queue)
	assert.Equal(t, []string{manifest.StdinName, "shop", "orders"}, []string{want.File, want.Namespace, want.Name})
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		text, err := e.NewEncoder().String(strings.ReplaceAll(queue, "\n", "\r\n"))
		require.NoError(t, err)
		got := readOne(t, text)
		assert.Equal(t, string(want.JSON), string(got.JSON), e)
		assert.Equal(t, 11, got.LineOf("spec.properties"), e)
	}
}

var values = []string{
	`[yes, No, on, y, N, "yes", True, tRue, ~, null, "", -a, _1, ...a]`,
	`[010, 089, 0o17, 0x1F, 0b11, 1_000, +1, -0, 1.10, 1.0, 1e3, .5, 12:30, 1.2.3, 9007199254740993]`,
	`[2012-10-17, 2001-12-14T21:59:43Z, !!str 1, !!int "1", !!float 1, !!binary aGk=, !Ref a]`,
	`{on: 1, 010: 2, 1.10: 3, "no": 4, empty: }`,
	`[&m {a: 1, b: 1}, {<<: *m, a: 2}, {a: 2, <<: *m}, {<<: [{a: 3}, *m]}]`,
}

func TestValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	for _, text := range values {
		want, err := kubeyaml.YAMLToJSON([]byte(head + "spec: " + text))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(readOne(t, head+"spec: "+text).JSON))
	}
}

func TestLargeIntegersAreExact(t *testing.T) {
	assert.Contains(t, string(readOne(t, head+"spec: 123456789012345678901234567890").JSON), ":123456789012345678901234567890}")
}

func TestLineOfFindsAFieldOrItsNearestAncestor(t *testing.T) {
	d := readOne(t, queue)
	for path, want := range map[string]int{
		"": 2, "status.stack": 2, "spec": 10, "spec.propertiesMore": 10,
		"spec.properties.tags[1].key": 18, "spec.properties.tags[1].other": 17, "spec.properties.tags[2].key": 12,
		"metadata.labels.app": 8, "metadata.labels.app.kubernetes.io/name": 9,
		"metadata.labels[app.kubernetes.io/name]": 9, `metadata.labels["app.kubernetes.io/name"]`: 9,
	} {
		assert.Equal(t, want, d.LineOf(path), path)
	}
}

var faults = map[string]string{
	head + "---\n" + head + "kind: B": `<stdin>:6:1: duplicate key "kind", first on line 5`,
	head + "a: {y: 1, yes: 2}":        `<stdin>:3:11: duplicate key "true"`,
	"{\"a\": 1,\n\"a\": 2}":           `<stdin>:2:1: duplicate key "a"`,
	head + "a: {{ .Values.a }}":       "<stdin>:3:5: a key must be text",
	head + "a: .inf":                  "<stdin>:3:4: this value has no JSON form",
	head + "a: {null: 1}":             `<stdin>:3:5: kubectl cannot use "null" as a key`,
	head + "metadata: {name: 123}":    "<stdin>:3:18: name must be text",
	head + "a: caf\xe9":               "<stdin>:3:7: not UTF-8",
	head + "a: &a [*a]":               "nested more than 259 levels",
	"\xff\xfea\x00b":                  "<stdin>: damaged UTF-16",
	"some words":                      "<stdin>:1:1: expected a Kubernetes object",
	"apiVersion: v1":                  "<stdin>:1:1: the object has no kind",
	"kind: A":                         "<stdin>:1:1: the A has no apiVersion",
	"Resources: {}":                   "cairn convert",
}

func TestFaultsNameTheFileAndLine(t *testing.T) {
	for text, want := range faults {
		_, err := read(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	_, err := read(strings.Repeat("#", limits.FileBytes+1))
	require.ErrorContains(t, err, "larger than 16 MiB")

	thousand := func(item string) string { return "[" + strings.Repeat(item+",", 1000) + "]\n" }
	_, err = read(head + "a: &a " + thousand("x") + "b: " + thousand("*a"))
	require.ErrorContains(t, err, "more than 1000000 keys and values")
}

func TestFoldersAreReadInOrderAndEachFileOnce(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a/deep/c.JSON", "a.yaml", "notes.txt", ".git/x.yaml", "._a.yaml"} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
		require.NoError(t, os.WriteFile(path, []byte(head), 0o600))
	}
	t.Chdir(dir)
	documents, err := manifest.Read([]string{".", "./b.yml", "notes.txt"}, nil)
	require.NoError(t, err)
	var names []string
	for _, d := range documents {
		names = append(names, filepath.ToSlash(d.File))
	}
	assert.Equal(t, []string{"a/deep/c.JSON", "a.yaml", "b.yml", "notes.txt"}, names)

	_, err = manifest.Read([]string{"missing.yaml"}, nil)
	require.ErrorIs(t, err, os.ErrNotExist)
	_, err = manifest.Read([]string{t.TempDir()}, nil)
	require.ErrorContains(t, err, "the folder has no")
}

// Every object that Read returns must read back from its JSON as one object of the same name.
func FuzzRead(f *testing.F) {
	f.Add([]byte(queue))
	for _, seeds := range []map[string]string{shapes, faults} {
		for text := range seeds {
			f.Add([]byte(text))
		}
	}
	for _, text := range values {
		f.Add([]byte(head + "spec: " + text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := manifest.Read([]string{"-"}, bytes.NewReader(data))
		if err != nil {
			require.ErrorContains(t, err, manifest.StdinName+":")
		}
		for _, d := range documents {
			require.True(t, json.Valid(d.JSON))
			require.Positive(t, d.LineOf("spec[0].a"))
			again := readOne(t, string(d.JSON))
			require.Equal(t, []string{d.APIVersion, d.Kind, d.Name}, []string{again.APIVersion, again.Kind, again.Name})
		}
	})
}

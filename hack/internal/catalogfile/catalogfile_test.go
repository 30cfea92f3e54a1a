package catalogfile

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASnapshotLosesNothingOfTheCatalog(t *testing.T) {
	text, err := ReadText("../../../api/catalog/data")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "catalog.txt.gz")
	require.NoError(t, WriteSnapshot(path, text))
	types, err := ReadSnapshot(path)
	require.NoError(t, err)

	written := map[string]bool{}
	for _, each := range types {
		written[strings.TrimSpace(each.Paragraph())] = true
	}
	paragraphs := strings.Split(text, "\n\n")[1:]
	require.Len(t, types, len(paragraphs))
	for _, paragraph := range paragraphs {
		paragraph, _, _ = strings.Cut(paragraph, "\n#")
		require.True(t, written[strings.TrimSpace(paragraph)], paragraph)
	}
}

func TestDamagedTextIsRefused(t *testing.T) {
	const index = "NetRule net.cairn.dev AWS::Net::Rule netrules NetRuleList\n"
	const start = index + "type AWS::Net::Rule\nproperties\n"
	for text, want := range map[string]string{
		"":                                      "no types",
		index:                                   "has no properties",
		start + "type AWS::Net::Other\n":        "malformed",
		start + "attribute Arn\n":               "malformed",
		start + "  Port port decimal\n":         "malformed",
		start + "  Port port list<integer\n":    "malformed",
		start + "  Port port integer min=low\n": "malformed",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

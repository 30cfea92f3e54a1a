package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
)

func TestThePageIsCurrent(t *testing.T) {
	want, err := page()
	require.NoError(t, err)
	kinds, err := catalog.Select("default")
	require.NoError(t, err)
	assert.Equal(t, len(kinds), strings.Count(want, "\n| ["))
	got, err := os.ReadFile("../../docs/kinds.md")
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "run: go generate ./hack/docgen")
}

func TestPathsAreSpelledAsUsersWriteThem(t *testing.T) {
	table, _ := catalog.ByKind("DynamoDBGlobalTable")
	assert.Equal(t, "replicas[].sseSpecification", spelled(table.Properties, []string{"Replicas", "*", "SSESpecification"}))
	queue, _ := catalog.ByKind("SQSQueue")
	assert.Equal(t, "redrivePolicy.Free.Form", spelled(queue.Properties, []string{"RedrivePolicy", "Free", "Form"}))
}

package bundle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
)

func TestAnObservedObjectHasWarningsToo(t *testing.T) {
	input, err := clitest.Load(t, `{apiVersion: wafv2.cairn.dev/v1alpha1, kind: WAFv2IPSet, metadata: {name: seen},
  spec: {observe: {tags: {a: b}}, outputs: {extra: [id]}}}`, nil)
	require.NoError(t, err)
	require.Len(t, input.Warnings(), 1)
	assert.Contains(t, input.Warnings()[0].Message, "idAttribute")
}

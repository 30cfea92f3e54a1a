package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// The recorder is run once for each release, so only this would notice that it had stopped working.
func TestTodaysBuildCanBeRecorded(t *testing.T) {
	samples := t.TempDir()
	for _, name := range []string{"account.yaml", "table.yaml"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "..", "config", "samples", name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(samples, name), text, 0o600))
	}
	recorded, err := record(t.Context(), samples)
	require.NoError(t, err)

	dir := t.TempDir()
	require.NoError(t, recorded.Write(dir))
	read, err := recording.Read(dir)
	require.NoError(t, err)
	assert.Equal(t, recorded.Kubernetes.Objects, read.Kubernetes.Objects)
	replayed, err := read.AWS.Replay(t.Context())
	require.NoError(t, err)
	assert.Len(t, replayed.Finish, 5, "two instances and three queues are in flight")
	require.NoError(t, replayed.Stop())
}

func TestRefusals(t *testing.T) {
	for release, refusal := range map[string]string{"": "--release must be a name", "../2": "--release must be a name", "1": "exists"} {
		assert.ErrorContains(t, run(t.Context(), release, ""), refusal)
	}
}

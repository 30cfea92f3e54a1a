package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// The recorder is run once for each release, so only this would notice that it had stopped working.
func TestTodaysBuildCanBeRecorded(t *testing.T) {
	samples := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(samples, "observe"), 0o750))
	for _, name := range []string{"account.yaml", "table.yaml", "observe/database.yaml", "observe/load-balancer.yaml"} {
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
	observed := 0
	for _, object := range read.Kubernetes.Objects {
		if id, _, _ := unstructured.NestedString(object.Object, "status", "observed", "identifier"); id != "" {
			observed++
		}
	}
	assert.Equal(t, 5, observed, "a VPC, two subnets, a key and a load balancer are observed")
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

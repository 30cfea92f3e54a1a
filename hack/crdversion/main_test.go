package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheVersionRisesOnlyWhenTheCRDsChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "version.txt")
	require.NoError(t, os.WriteFile(path, []byte("7 abc\n"), 0o600))
	for _, step := range []struct{ digest, want string }{{"abc", "7 abc\n"}, {"def", "8 def\n"}, {"abc", "9 abc\n"}} {
		require.NoError(t, update(path, step.digest))
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, step.want, string(text))
	}
}

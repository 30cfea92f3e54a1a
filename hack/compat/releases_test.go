package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

func surfaceWith(goAPI string, commands ...string) surface {
	s := surface{goAPI: "package api\n" + goAPI, names: names{}}
	s.names.add("cairn", "command", commands...)
	return s
}

func TestEveryRecordedReleaseIsHeld(t *testing.T) {
	t.Parallel()
	root, _ := moduleOf(t, nil)
	writeFile(t, filepath.Join(root, "api/catalog/data/index.txt"), releasedQueue)
	first := surfaceWith("func Render()", "run")
	second := surfaceWith("func Render(); func Bind()", "run", "plan")
	require.Error(t, check(root, first), "there is no baseline yet")
	require.ErrorContains(t, addRelease(root, "../1", first), "cannot name a release")
	require.NoError(t, addRelease(root, "1", first))
	require.ErrorContains(t, addRelease(root, "1", second), "already has the release 1")
	require.NoError(t, addRelease(root, "2", second))

	err := addRelease(root, "3", surfaceWith("func Render()", "plan"))
	require.Error(t, err)
	assert.Equal(t, []string{
		"release 1: cairn has lost the command run",
		"release 2: Go: Bind: removed",
		"release 2: cairn has lost the command run",
	}, strings.Split(err.Error(), "\n")[1:])
	assert.NoDirExists(t, filepath.Join(root, releasesDir, "3"))

	snapshot := filepath.Join(root, catalogfile.ReleasedPath)
	require.NoError(t, catalogfile.WriteSnapshot(snapshot, strings.Replace(releasedQueue, "SQSQueue", "SQSLine", 1)))
	assert.ErrorContains(t, check(root, second), "kind SQSLine has left the catalog")

	require.NoError(t, os.Remove(filepath.Join(root, releasesDir, "1", goAPIFile)))
	assert.ErrorIs(t, check(root, second), os.ErrNotExist)
}

package e2e

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestARestoredEtcdIsNoticed(t *testing.T) {
	e := harness.New(t, harness.Options{OwnCluster: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})
	e.CreateReady("SQSQueue", "jobs", "properties: {delaySeconds: 1}")
	backup, err := e.Cluster.BackUpEtcd(t.Context())
	require.NoError(t, err)

	edit := func(e *harness.Env) {
		e.Patch("SQSQueue", "jobs", "spec: {properties: {delaySeconds: 2}}")
		e.WaitReady("SQSQueue", "jobs")
	}
	exitsAndThenFollowsTheBackup := func(t *testing.T, e *harness.Env, evidence string) {
		code, err := e.Operator.WaitExit(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 1, code)
		assert.Regexp(t, "etcd has gone back in time.*"+evidence, e.Operator.LogTail())
		e.Restart()
		e.Eventually("AWS to run the restored spec", func() bool {
			return fmt.Sprint(e.Live("SQSQueue", "jobs").Properties["DelaySeconds"]) == "1"
		})
	}

	t.Run("a restart of the API server is no restore", func(t *testing.T) {
		require.NoError(t, e.Cluster.RestartAPIServer(t.Context()))
		edit(e.For(t))
		assert.True(t, e.Operator.Running())
	})
	t.Run("by its revision", func(t *testing.T) {
		e := e.For(t)
		raiseRevision(t, e, raiseRevision(t, e, 0)+200)
		require.NoError(t, e.Cluster.RestoreEtcd(t.Context(), backup))
		exitsAndThenFollowsTheBackup(t, e, "went from")
	})
	t.Run("by its objects, once the revision has caught up", func(t *testing.T) {
		e := e.For(t)
		edit(e)
		require.NoError(t, e.Operator.Pause(t.Context()))
		highest := raiseRevision(t, e, 0)
		require.NoError(t, e.Cluster.RestoreEtcd(t.Context(), backup))
		raiseRevision(t, e, highest)
		require.NoError(t, e.Operator.Resume())
		exitsAndThenFollowsTheBackup(t, e, "went from resource version")
	})
}

// raiseRevision writes until etcd's revision is past the given one, and returns it.
func raiseRevision(t *testing.T, e *harness.Env, past int) int {
	t.Helper()
	for {
		filler := &corev1.ConfigMap{}
		filler.Namespace, filler.GenerateName = e.Namespace, "filler-"
		require.NoError(t, e.User.Client.Create(t.Context(), filler))
		revision, err := strconv.Atoi(filler.ResourceVersion)
		require.NoError(t, err)
		if revision > past {
			return revision
		}
	}
}

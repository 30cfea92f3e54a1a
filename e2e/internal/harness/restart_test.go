package harness

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestARestartKeepsTheDataAndARestoreTakesItBack(t *testing.T) {
	earlier := NewCluster(t)
	cluster := earlier.Cluster
	find := func(e *Env) error {
		return cluster.Admin.Client.Get(t.Context(), client.ObjectKey{Name: e.Namespace}, &corev1.Namespace{})
	}
	backup, err := cluster.BackUpEtcd(t.Context())
	require.NoError(t, err)
	later := earlier.NewNamespace()

	require.NoError(t, cluster.RestartAPIServer(t.Context()))
	assert.NoError(t, find(later))

	require.NoError(t, cluster.RestoreEtcd(t.Context(), backup))
	assert.NoError(t, find(earlier))
	assert.True(t, apierrors.IsNotFound(find(later)))
}

package publish

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestTargetsOutlastTheObjectThatHandsThemOver(t *testing.T) {
	for serviceAccount, kept := range map[string]bool{"app": true, "other": false} {
		s, from, to := newScene(t), role.DeepCopy(), role.DeepCopy()
		from.Status.ServiceAccount = "app"
		to.Name, to.UID, to.Spec.AssumedBy = "renamed", "heir", &v1alpha1.AssumedBy{ServiceAccount: serviceAccount}
		require.NoError(t, s.bind(from, bindingTo("arn")))
		require.NoError(t, s.Write(t.Context(), from, targetOf(ConfigMaps, "app"), hostContent("db"), func() {}))

		require.NoError(t, s.HandOver(t.Context(), from, to))
		require.NoError(t, s.Prune(t.Context(), from, nil))
		require.NoError(t, s.Unbind(t.Context(), from, "app"))
		assert.True(t, metav1.IsControlledBy(s.configMap("app"), to))
		assert.Equal(t, kept, s.serviceAccount() != nil)

		require.NoError(t, s.Prune(t.Context(), to, nil))
		assert.Nil(t, s.configMap("app"))
		require.NoError(t, s.Unbind(t.Context(), to, "app"))
		assert.Nil(t, s.serviceAccount())
	}
}

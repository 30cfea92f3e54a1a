package account

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

func TestAnAccountNamesAnIdleKindUntilItsBlueprintComes(t *testing.T) {
	s := newScene(t)
	s.edit(func(account *v1alpha1.Account) { account.Spec.Allow.Kinds = []string{"SQSQueue", "Inbox"} })
	message := func() string {
		result, err := s.Sync(t.Context(), s.account)
		require.NoError(t, err)
		require.True(t, result.Outcome.IsReady())
		return result.Outcome.Message
	}
	assert.Regexp(t, `spec.allow.kinds\[1\].*Inbox`, message())

	blueprint := &v1alpha1.Blueprint{ObjectMeta: metav1.ObjectMeta{Name: "inbox"}, Spec: v1alpha1.BlueprintSpec{Kind: "Inbox"}}
	require.NoError(t, s.cache.Create(t.Context(), blueprint))
	assert.Len(t, s.accountsNaming(t.Context(), blueprint), 1)
	assert.NotContains(t, message(), "allow.kinds")

	blueprint.Spec.Kind = "Outbox"
	assert.Empty(t, s.accountsNaming(t.Context(), blueprint))
}

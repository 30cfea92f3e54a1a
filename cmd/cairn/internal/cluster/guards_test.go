package cluster

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/guards"
	"github.com/cairn-operator/cairn/internal/resolve"
)

func TestOneNamespacesGuardsGiveAnotherNoAccount(t *testing.T) {
	only := func(account string) reading[guards.Guards] {
		return reading[guards.Guards]{value: &guards.Guards{DefaultAccount: account, Accounts: []guards.Account{{Name: account}}}}
	}
	p := published{"shop": only("sales"), "lab": only("research"), "unread": {err: errors.New("forbidden")}}
	sales := p.account("sales").Spec
	for name, selected := range map[string]bool{"shop": true, "lab": false} {
		assert.Equal(t, selected, resolve.Selects(sales, p.namespace(name)), name)
		assert.Equal(t, selected, resolve.Selects(sales, &metav1.ObjectMeta{Labels: map[string]string{corev1.LabelMetadataName: name}}), name)
	}
	assert.Equal(t, "research", resolve.AccountName(&v1alpha1.Resource{}, p.namespace("lab")))
	assert.Nil(t, p.account("other"))
	assert.Nil(t, p.namespace("unread"))
}

package publish

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/kubetest"
)

func TestAListingHoldsOnlyDigestsAndARefusedNamespaceHoldsUpNoStart(t *testing.T) {
	server := kubetest.Start(t)
	core, err := coreclient.NewForConfigAndClient(server.Config, server.Client)
	require.NoError(t, err)
	p := NewPublisher(core, []string{"shop"}, func(_, _ resolve.ID) {})
	target, large := written(ConfigMaps, "shop", Content{Data: map[string]string{"a": strings.Repeat("x", 1<<20)}})
	server.Put(ConfigMaps, large)

	shrink := func(object client.Object) client.Object { return p.shrink(ConfigMaps, object) }
	page, err := source(core, ConfigMaps, "shop", shrink).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	assert.IsType(t, &digested{}, page.(*metainternal.List).Items[0])

	server.Refuse(http.MethodGet, Secrets, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no Role")))
	var listed sync.WaitGroup
	p.Follow(t.Context(), &listed)
	listed.Wait()
	assert.Equal(t, p.entryOf(ConfigMaps, large), p.get(target))
}

package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
)

func TestAnObjectThatCannotBeDecodedHidesNoOther(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/apis/cairn.dev/v1alpha1/namespaces/shop/stacks", r.URL.Path)
		_, _ = fmt.Fprintf(w, `{"items":[{"metadata":{"name":"deep"},"spec":{"parameters":%s%s}},{"metadata":{"name":"fine"}}]}`,
			strings.Repeat("[", 9997), strings.Repeat("]", 9997))
	}))
	t.Cleanup(server.Close)
	client, err := fetch.NewClient(&rest.Config{Host: server.URL}, server.Client())
	require.NoError(t, err)

	stacks, _, err := list[v1alpha1.Resource](t.Context(), collection{client, v1alpha1.GroupVersion.WithResource("stacks"), "shop"})
	require.NoError(t, err)
	require.Len(t, stacks, 2)
	assert.Equal(t, "spec.parameters", wire.Refusal(stacks[0]).Field)
	assert.Equal(t, "fine", stacks[1].Name)
}

package crds

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/crd"
)

var sized = apiextensionsv1.JSONSchemaProps{Properties: map[string]apiextensionsv1.JSONSchemaProps{"size": {Type: "integer"}}}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestAwaitSchemaOutlastsTheOldSchemaAndAKindNotYetServed(t *testing.T) {
	s := newScene(t)
	next, looks := ForBlueprint("Inbox", sized), 0
	lagging := roundTripper(func(r *http.Request) (*http.Response, error) {
		looks++
		switch looks {
		case 1:
			return &http.Response{StatusCode: http.StatusNotFound, Body: io.NopCloser(strings.NewReader(""))}, nil
		case 2:
			s.server.Put(definitions, withoutProperties("Inbox"))
		case 3:
			s.server.Put(definitions, next)
		}
		return s.server.Client.Transport.RoundTrip(r)
	})
	client, err := NewClient(s.server.Config, &http.Client{Transport: lagging}, "shop")
	require.NoError(t, err)
	require.NoError(t, client.AwaitSchema(t.Context(), next))
	assert.Equal(t, 3, looks)

	s.server.Refuse(http.MethodGet, "inboxes", errForbidden)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	err = client.AwaitSchema(ctx, next)
	require.Error(t, err)
	assert.NoError(t, ctx.Err(), "a refusal was waited out")
}

// A release from before the mark writes such a CRD, and leaves the version on it as it was.
func TestTheSameSchemaWithoutItsMarkIsWrittenAgain(t *testing.T) {
	s := newScene(t)
	s.server.Put(definitions, crd.ForBlueprint("Inbox", sized))
	for range 2 {
		live, err := s.Apply(t.Context(), ForBlueprint("Inbox", sized))
		require.NoError(t, err)
		assert.NotEmpty(t, live.Spec.Versions[0].AdditionalPrinterColumns[0].Description)
	}
	assert.Len(t, s.server.Writes(), 1)
}

// A parameter that is being removed is read from the live CRD and put into the next one.
func TestPropertiesReadsBackWhatCanBeGivenAgain(t *testing.T) {
	read := Properties(ForBlueprint("Inbox", sized))
	assert.True(t, read.Properties["size"].XIntOrString, "it also takes a reference")
	assert.Equal(t, read, Properties(ForBlueprint("Inbox", read)))
	assert.Zero(t, Properties(nil))
	assert.Zero(t, Properties(&definition{}))
}

func TestAKindClashesWithAnyNameOfAnotherBlueprintsCRD(t *testing.T) {
	s := newScene(t)
	s.server.Put(definitions, withoutProperties("Inbox"))
	s.server.Put(definitions, todaysQueues())
	for kind, clashes := range map[string]bool{
		"InBox": true, "InboxList": true, "Inboxes": true, "Inbox": false, "Outbox": false, "SqsQueue": false,
	} {
		clash, err := s.Clash(t.Context(), kind)
		require.NoError(t, err)
		assert.Equal(t, clashes, clash != nil, kind)
	}
}

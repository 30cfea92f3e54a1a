package store

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
)

type recordedMetadata struct {
	metadata.ResourceInterface
	listed, watched metav1.ListOptions
}

func (r *recordedMetadata) List(_ context.Context, options metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	r.listed = options
	firstPage := metav1.ListMeta{ResourceVersion: "42", Continue: "more"}
	return &metav1.PartialObjectMetadataList{ListMeta: firstPage, Items: make([]metav1.PartialObjectMetadata, 1)}, nil
}

func (r *recordedMetadata) Watch(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
	r.watched = options
	return watch.NewEmptyWatch(), nil
}

func TestOtherPeoplesObjectsAreWatchedAndNeverListed(t *testing.T) {
	resource := &recordedMetadata{}
	source := NamesSource(resource, "secrets", "!ours")
	list, err := source.List(t.Context(), metav1.ListOptions{Limit: 500})
	require.NoError(t, err)
	assert.EqualValues(t, 1, resource.listed.Limit)
	assert.Equal(t, &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: "42"}}, list)

	_, err = source.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "42"})
	require.NoError(t, err)
	assert.Equal(t, metav1.ListOptions{ResourceVersion: "42", LabelSelector: "!ours"}, resource.watched)
}

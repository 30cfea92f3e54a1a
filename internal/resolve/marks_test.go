package resolve_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
)

func mark(o *v1alpha1.Resource, namespace, name string) {
	marks := resolve.WithMark(o, resolve.ID{Namespace: namespace, Kind: "S3Bucket", Name: name})
	o.Annotations = map[string]string{v1alpha1.AnnotationRetainedFor: strings.Join(marks, ",")}
}

func TestAMarkCountsOnlyWhileItsNamespaceIsSharedWith(t *testing.T) {
	key := object(t, "KMSKey", "key", "sharedWith: [web]")
	for _, namespace := range []string{home, "web", "web", "stranger"} {
		mark(key, namespace, "b")
	}
	assert.Equal(t, []string{"shop/S3Bucket/b", "web/S3Bucket/b"}, resolve.Marks(key))
	assert.Equal(t, resolve.Marks(key), resolve.RetainedFor(key))
	key.Spec.SharedWith = nil
	assert.Equal(t, []string{"shop/S3Bucket/b"}, resolve.RetainedFor(key))

	key.Annotations[v1alpha1.AnnotationRetainedFor] = "others,written by hand"
	assert.Len(t, resolve.RetainedFor(key), 2)
}

func TestASpecThatCannotBeReadWithdrawsNothing(t *testing.T) {
	key := &v1alpha1.Resource{}
	require.NoError(t, wire.Decode([]byte(`{"metadata": {"namespace": "shop"}, "spec": {"sharedWith": ["web", 1]}}`), key))
	require.Empty(t, key.Spec.SharedWith)
	assert.True(t, resolve.MayHold(key, "web"))
	key.Annotations[v1alpha1.AnnotationRetainedFor] = "web/S3Bucket/b"
	assert.NotEmpty(t, resolve.RetainedFor(key))
}

func TestAFloodOfMarksIsBoundedAndEndsWithTheSharing(t *testing.T) {
	key := object(t, "KMSKey", "key", "sharedWith: ['*']")
	for i := range 50 {
		mark(key, "web", strconv.Itoa(i))
	}
	assert.Len(t, resolve.Marks(key), 21)
	for i := range 300 {
		mark(key, "pr-"+strconv.Itoa(i), strings.Repeat("b", 253))
	}
	assert.Contains(t, resolve.RetainedFor(key), "*/*/*")
	assert.Less(t, len(key.Annotations[v1alpha1.AnnotationRetainedFor]), limits.MetadataBytes/2)
	key.Spec.SharedWith = nil
	assert.Empty(t, resolve.RetainedFor(key))

	for i := range 50 {
		mark(key, home, strconv.Itoa(i))
	}
	own := resolve.RetainedFor(key)
	assert.Len(t, own, 21, "the flood took none of the owner's room")
	assert.Equal(t, "others", own[20])
}

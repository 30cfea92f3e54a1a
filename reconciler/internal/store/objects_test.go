package store

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
)

func TestAKindIsLoadedOnlyAfterItsLastPage(t *testing.T) {
	s := serve(t)
	s.lists <- reply{http.StatusOK, page("more", queueJSON("b", 1))}
	assert.Equal(t, KindState{Kind: queues, Served: true, Loading: true}, s.objects.KindState(queues.Name))
	assert.Equal(t, Unlisted{Loading: []string{queues.Name}}, s.objects.Unlisted())

	s.lists <- reply{http.StatusOK, page("", queueJSON("a", 1))}
	s.waitTold(1)
	assert.Zero(t, s.objects.Unlisted())
	listed := s.objects.List(queues.Name, "shop")
	require.Len(t, listed, 2)
	assert.Equal(t, []resolve.ID{queueID("a"), queueID("b")}, []resolve.ID{resolve.IDOf(listed[0]), resolve.IDOf(listed[1])})
	assert.Empty(t, s.objects.List(queues.Name, "other"))
}

func TestAKindThatCannotBeListedIsNamedUntilItCanBe(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError} {
		s := serve(t)
		s.lists <- reply{code, ""}
		s.waitTold(1)
		assert.Equal(t, Unlisted{Unreadable: []string{queues.Name}}, s.objects.Unlisted(), code)
		assert.Contains(t, s.objects.Unlisted().Explain("may"), "cannot list SQSQueue")

		s.lists <- reply{http.StatusOK, page("")}
		s.waitTold(2)
		assert.Empty(t, s.objects.Unlisted().Explain("may"), code)
	}
}

func TestOnlyWhatTheReconcilerReadsIsKept(t *testing.T) {
	const full = `{"kind":"SQSQueue","metadata":{"namespace":"shop","name":"a","resourceVersion":"1","generation":3,"finalizers":["f"],` +
		`"labels":{"l":"v"},"managedFields":[{"manager":"m"}],"ownerReferences":[{"name":"o"}],` +
		`"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"{}","note":"n",` +
		`"cairn.dev/approve":"x"}},"spec":{"suspend":true}}`
	want := &v1alpha1.Resource{}
	want.Kind, want.Namespace, want.Name, want.ResourceVersion, want.Generation = "SQSQueue", "shop", "a", "1", 3
	want.Finalizers, want.Annotations, want.Spec.Suspend = []string{"f"}, map[string]string{"cairn.dev/approve": "x"}, true

	s := serveLoaded(t, full)
	assert.Equal(t, want, s.objects.Get(queueID("a")))
	s.send("ADDED", strings.Replace(full, `"name":"a"`, `"name":"b"`, 1))
	want.Name = "b"
	assert.Equal(t, want, receive(t, s.changes).New)
}

func TestAWriteIsSeenAtOnceAndNeverUndoneByTheWatch(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 8))
	s.replies <- reply{http.StatusOK, queueJSON("a", 10)}
	_, err := s.objects.UpdateStatus(t.Context(), s.objects.Get(queueID("a")))
	require.NoError(t, err)
	assert.Regexp(t, `^PUT /apis/sqs.cairn.dev/v1alpha1/namespaces/shop/sqsqueues/a/status .*"resourceVersion":"8"`, receive(t, s.writes))
	assert.True(t, receive(t, s.changes).Own)

	for _, version := range []int{9, 10, 11} {
		s.send("MODIFIED", queueJSON("a", version))
	}
	change := receive(t, s.changes)
	assert.Equal(t, []any{"10", "11", false}, []any{change.Old.ResourceVersion, change.New.ResourceVersion, change.Own})
}

func TestALateReplyDoesNotBringBackADeletedObject(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 1))
	object := s.objects.Get(queueID("a"))
	s.send("DELETED", queueJSON("a", 3))
	assert.Nil(t, receive(t, s.changes).New)
	update := func() {
		s.replies <- reply{http.StatusOK, queueJSON("a", 2)}
		_, err := s.objects.UpdateStatus(t.Context(), object)
		require.NoError(t, err)
	}
	update()
	assert.Nil(t, s.objects.Get(queueID("a")))

	s.send("ADDED", strings.Replace(queueJSON("a", 4), `"uid":"a"`, `"uid":"second"`, 1))
	receive(t, s.changes)
	update()
	assert.EqualValues(t, "second", s.objects.Get(queueID("a")).UID)
}

func TestAPatchIsConditionalAndAConflictChangesNothing(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 7))
	before := s.objects.Get(queueID("a"))
	s.replies <- reply{http.StatusConflict, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Conflict","code":409}`}
	_, err := s.objects.Patch(t.Context(), before, MetadataPatch{Finalizers: &[]string{}, Annotations: map[string]*string{"gone": nil}})
	assert.True(t, apierrors.IsConflict(err), err)
	assert.Contains(t, receive(t, s.writes), `{"metadata":{"resourceVersion":"7","finalizers":[],"annotations":{"gone":null}}}`)
	assert.Same(t, before, s.objects.Get(queueID("a")))
}

func TestAWatchThatLostItsPlaceFindsWhatWasDeletedMeanwhile(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 1), queueJSON("b", 1, "a"))
	s.lists <- reply{http.StatusOK, page("", queueJSON("a", 1))}
	s.send("ERROR", `{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","reason":"Expired","code":410}`)
	change := receive(t, s.changes)
	assert.Equal(t, queueID("b"), change.ID)
	assert.Nil(t, change.New)
	assert.Empty(t, s.objects.Referrers(queueID("a")))
}

func TestReferrersFollowDeployedAndPendingReferences(t *testing.T) {
	s := serveLoaded(t, queueJSON("c", 1, "key"), queueJSON("b", 1, "key"))
	assert.Equal(t, []resolve.ID{queueID("b"), queueID("c")}, s.objects.Referrers(queueID("key")))

	const pending = `"status":{"operation":{"references":[{"kind":"SQSQueue","namespace":"shop","name":"next"}]},`
	s.send("MODIFIED", strings.Replace(queueJSON("b", 2, "key"), `"status":{`, pending, 1))
	receive(t, s.changes)
	assert.Contains(t, s.objects.Referrers(queueID("key")), queueID("b"))
	assert.Equal(t, []resolve.ID{queueID("b")}, s.objects.Referrers(queueID("next")))

	s.send("MODIFIED", queueJSON("b", 3, "next"))
	receive(t, s.changes)
	assert.Equal(t, []resolve.ID{queueID("c")}, s.objects.Referrers(queueID("key")))
}

func TestDroppingAKindRemovesItsObjectsAndRefusesWrites(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 1, "key"))
	object := s.objects.Get(queueID("a"))
	s.objects.Drop(queues.Name)
	s.waitTold(2)
	assert.Nil(t, receive(t, s.changes).New)
	assert.Empty(t, s.objects.Referrers(queueID("key")))
	_, err := s.objects.UpdateStatus(t.Context(), object)
	assert.ErrorContains(t, err, "no longer served")
}

func withMembers(object, members string) string {
	return strings.TrimSuffix(object, "}") + "," + members + "}"
}

func TestAnObjectThatCannotBeDecodedFailsNoListWatchOrWrite(t *testing.T) {
	deep := `"spec":{"deletionPolicy":"Retain","overrides":{"X":` + strings.Repeat("[", 9996) + strings.Repeat("]", 9996) + `}}`
	s := serveLoaded(t, withMembers(queueJSON("deep", 1, "key"), deep), queueJSON("key", 1))
	assert.Equal(t, []resolve.ID{queueID("deep")}, s.objects.Referrers(queueID("key")))

	s.send("MODIFIED", withMembers(queueJSON("deep", 2, "key"), deep))
	refused := receive(t, s.changes).New
	assert.Equal(t, "spec.overrides", wire.Refusal(refused).Field)
	assert.Equal(t, v1alpha1.ResourceSpec{DeletionPolicy: v1alpha1.DeletionRetain}, refused.Spec)

	s.replies <- reply{http.StatusOK, withMembers(queueJSON("deep", 3, "key"), deep)}
	saved, err := s.objects.UpdateStatus(t.Context(), refused)
	require.NoError(t, err)
	assert.NotContains(t, receive(t, s.writes), "annotations")
	assert.NotNil(t, wire.Refusal(saved))
	assert.True(t, receive(t, s.changes).Own)

	// The generation is the same, as it is when a schema has come to prune the value.
	s.send("MODIFIED", withMembers(queueJSON("deep", 4, "key"), `"spec":{"suspend":true}`))
	mended := receive(t, s.changes).New
	assert.Nil(t, wire.Refusal(mended))
	assert.Equal(t, v1alpha1.ResourceSpec{Suspend: true}, mended.Spec)
}

func TestALargeRefusedObjectIsWholeOnlyForItsOwnPass(t *testing.T) {
	large := `{"kind":"SQSQueue","metadata":{"namespace":"shop","name":"a","uid":"a","resourceVersion":"1"},` +
		`"spec":{"overrides":{"X":"` + strings.Repeat("x", 900_000) + `"}},` +
		`"status":{"conditions":[{"type":"Stalled","reason":"InvalidSpec"}]}}`
	s := serveLoaded(t, large)
	held := s.objects.Get(queueID("a"))
	assert.Nil(t, held.Spec.Overrides)

	s.lists <- reply{http.StatusOK, large}
	whole, err := s.objects.Whole(t.Context(), held)
	require.NoError(t, err)
	assert.Nil(t, wire.Refusal(whole))
	assert.Greater(t, len(whole.Spec.Overrides.Raw), 900_000)
	assert.Same(t, held, s.objects.Get(queueID("a")), "reading it must not wake it again")
}

func TestAStatusThatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	s := serveLoaded(t, queueJSON("a", 1))
	object := s.objects.Get(queueID("a")).DeepCopy()
	object.Status.Outputs = map[string]string{"long": strings.Repeat("x", limits.StatusBytes)}
	s.replies <- reply{http.StatusOK, queueJSON("a", 2)}
	_, err := s.objects.UpdateStatus(t.Context(), object)
	assert.ErrorContains(t, err, "the limit is 524,288")
	assert.Empty(t, s.writes)
}

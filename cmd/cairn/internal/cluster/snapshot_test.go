package cluster

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// partialCluster lets its user list queues in one namespace, in two pages, and no topics. It fails to say what is in s3.
func partialCluster(t *testing.T) *Client {
	groups := metav1.APIGroupList{}
	replies := map[string]any{"/api": metav1.APIVersions{}, "/apis": &groups}
	for group, kind := range map[string]string{
		"sqs.cairn.dev": "SQSQueue", "sns.cairn.dev": "SNSTopic", "s3.cairn.dev": "", "notcairn.dev": "Other",
	} {
		version := metav1.GroupVersionForDiscovery{GroupVersion: group + "/v1alpha1", Version: "v1alpha1"}
		groups.Groups = append(groups.Groups, metav1.APIGroup{Name: group, Versions: []metav1.GroupVersionForDiscovery{version}})
		if plural := strings.ToLower(kind) + "s"; kind != "" {
			resources := []metav1.APIResource{
				{Name: plural, Kind: kind, Namespaced: true}, {Name: plural + "/status", Kind: kind, Namespaced: true},
			}
			replies["/apis/"+version.GroupVersion] = metav1.APIResourceList{GroupVersion: version.GroupVersion, APIResources: resources}
		}
	}
	page := func(name, next string) json.RawMessage {
		return json.RawMessage(`{"apiVersion": "sqs.cairn.dev/v1alpha1", "kind": "SQSQueueList", "metadata": {"continue": "` + next +
			`"}, "items": [{"metadata": {"namespace": "shop", "name": "` + name + `"}}]}`)
	}
	const queues = "/apis/sqs.cairn.dev/v1alpha1/namespaces/shop/sqsqueues"
	replies[queues], replies[queues+"more"] = page("a", "more"), page("b", "")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if reply, found := replies[r.URL.Path+r.URL.Query().Get("continue")]; found {
			assert.NoError(t, json.NewEncoder(w).Encode(reply))
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	client, err := connect(t.Context(), &rest.Config{Host: server.URL, QPS: -1}, "shop")
	require.NoError(t, err)
	return client
}

func TestASnapshotKnowsWhatItCouldNotSee(t *testing.T) {
	snapshot, err := partialCluster(t).List(t.Context(), "", "shop")
	require.NoError(t, err)
	assert.Len(t, snapshot.Objects, 2)
	assert.True(t, snapshot.Narrowed())
	assert.Equal(t, []string{
		"some kinds are left out, since the cluster did not say what they are: those in s3.cairn.dev",
		"some kinds are left out, since you may not list them: SNSTopic",
	}, snapshot.Gaps())
	for id, covered := range map[v1alpha1.ObjectReference]bool{
		{Kind: "SQSQueue", Namespace: "shop"}:  true,
		{Kind: "SQSQueue", Namespace: "other"}: false,
		{Kind: "SNSTopic", Namespace: "shop"}:  false,
		{Kind: "S3Bucket", Namespace: "shop"}:  false,
		{Kind: "KMSKey", Namespace: "shop"}:    true,
	} {
		assert.Equal(t, covered, snapshot.Covers(id) == nil, id)
	}
}

func TestListingNothingAtAllIsAnError(t *testing.T) {
	_, err := partialCluster(t).List(t.Context(), "other")
	assert.ErrorContains(t, err, "cannot list any Cairn kind")
}

func TestKindsAreNamedAsWithKubectl(t *testing.T) {
	client := partialCluster(t)
	for _, argument := range []string{"SQSQueue/a", "sqsqueues/a", "sqsqueue.sqs.cairn.dev/a"} {
		id, err := client.Identify(argument)
		require.NoError(t, err)
		assert.Equal(t, "shop/SQSQueue/a", id.String())
	}
	for argument, want := range map[string]string{
		"a": "is not KIND/NAME", "SQSQeue/a": "did you mean SQSQueue?", "kmskey/a": "--kinds", "Other/a": "there is no kind",
	} {
		_, err := client.Identify(argument)
		assert.ErrorContains(t, err, want)
	}
}

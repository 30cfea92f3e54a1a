package harness

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestMain(m *testing.M) { Main(m) }

func TestATestLeavesNoCairnObjectBehind(t *testing.T) {
	var e *Env
	t.Run("earlier", func(t *testing.T) {
		e = NewBare(t)
		e.InstallCRDs("SQSQueue")
		e.Apply(`{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: orders, finalizers: [cairn.dev/finalizer]}}`)
		e.Patch("SQSQueue", "orders", `spec: {suspend: true}`)
		assert.True(t, e.Get("SQSQueue", "orders").Spec.Suspend)
	})
	_, err := e.User.Resource(t.Context(), e.Namespace, "SQSQueue", "orders")
	assert.True(t, apierrors.IsNotFound(err), "got %v", err)
}

func TestCloudsAnswerTheSDK(t *testing.T) {
	for _, moto := range []bool{false, true} {
		e := &Env{t: t}
		e.StartCloud(Options{Moto: moto})
		_, err := cloudformation.NewFromConfig(e.Cloud.Config()).ListStacks(t.Context(), &cloudformation.ListStacksInput{})
		assert.NoError(t, err, "moto: %t", moto)
	}
}

func TestAProcessThatFailsToStartIsReportedWithItsLog(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	p, err := StartProcess(filepath.Join(t.TempDir(), "log"), nil, "sh", "-c", "echo bad flag; exit 2")
	require.NoError(t, err)
	err = p.waitServing(t.Context(), server.Client(), server.URL)
	assert.ErrorContains(t, err, "exit status 2")
	assert.ErrorContains(t, err, "bad flag")
}

func TestSumAddsTheMatchingSeries(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "# TYPE calls counter\n", `calls{action="a",result="ok"} 1`, "\n", `calls{action="b",result="ok"} 2`, "\n")
	}))
	defer server.Close()
	metrics, err := Scrape(server.URL)
	require.NoError(t, err)
	assert.EqualValues(t, 3, metrics.Sum("calls"))
	assert.EqualValues(t, 2, metrics.Sum("calls", "result", "ok", "action", "b"))
	assert.Zero(t, metrics.Sum("absent"))
}

func TestRequestsAreNamedAsRBACNamesThem(t *testing.T) {
	const queues = "/apis/sqs.cairn.dev/v1alpha1/namespaces/shop/sqsqueues"
	for line, want := range map[string]Requests{
		"GET /api/v1/secrets?watch=true": {Verbs: "watch", Resource: "secrets"},
		"GET /api/v1/namespaces/shop":    {Verbs: "get", Resource: "namespaces", Name: "shop"},
		"GET /apis":                      {Verbs: "list"},
		"GET " + queues:                  {Verbs: "list", Resource: "sqsqueues", Namespace: "shop"},
		"POST " + queues:                 {Verbs: "create", Resource: "sqsqueues", Namespace: "shop"},
		"PATCH " + queues + "/jobs":      {Verbs: "patch", Resource: "sqsqueues", Namespace: "shop", Name: "jobs"},
		"PUT " + queues + "/jobs/status": {Verbs: "update", Resource: "sqsqueues/status", Namespace: "shop", Name: "jobs"},
	} {
		method, path, _ := strings.Cut(line, " ")
		assert.Equal(t, want, parseRequest(httptest.NewRequest(method, path, http.NoBody)), line)
	}
}

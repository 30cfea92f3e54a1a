package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	apiServerTrouble = "the storage is out of order"
)

// breakRequests makes some of the operator's requests fail. The returned function waits until a controller has
// counted an error since then, and lets the requests through again.
func breakRequests(e *harness.Env, controller string, requests harness.Requests) (mendOnceCounted func()) {
	count := func() float64 { return e.Metric("cairn_errors_total", "controller", controller) }
	before := count()
	rule := e.RefuseRequests(requests, http.StatusInternalServerError, apiServerTrouble)
	return func() {
		e.Eventually("the error to be counted", func() bool { return count() > before })
		rule.Lift()
	}
}

// assertInternalError checks that an object's status and a Warning both give the cause.
func assertInternalError(t *testing.T, e *harness.Env, kind, name string) {
	t.Helper()
	object := e.WaitReason(kind, name, v1alpha1.ReasonInternalError, apiServerTrouble)
	assert.True(t, meta.IsStatusConditionFalse(object.Status.Conditions, v1alpha1.ConditionReady))
	// Events about an object that has no namespace go to default.
	event := e.In(cmp.Or(object.Namespace, "default")).WaitEvent(name, v1alpha1.ReasonInternalError, apiServerTrouble)
	assert.Equal(t, corev1.EventTypeWarning, event.Type)
}

// The scenarios take turns, since they share the counter.
func TestCairnsOwnErrorsAreReportedAndPass(t *testing.T) {
	operator := harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic,S3Bucket", NoPeriodicChecks: true}
	e := harness.New(t, harness.Options{Operator: operator, Proxy: true})
	writesTo := func(e *harness.Env, resource string) harness.Requests {
		return harness.Requests{Verbs: "update patch", Resource: resource, Namespace: e.Namespace}
	}

	e.Run(t, "the finalizer cannot be added", func(t *testing.T, e *harness.Env) {
		mend := breakRequests(e, "resource", writesTo(e, "sqsqueues"))
		e.Create("SQSQueue", "jobs", "")
		assertInternalError(t, e, "SQSQueue", "jobs")
		assert.Empty(t, e.Writes("SQSQueue", "jobs"), "a stack needs the finalizer first")
		mend()
		e.WaitReady("SQSQueue", "jobs")
	})

	e.Run(t, "the finalizer cannot be removed", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SQSQueue", "jobs", "")
		mend := breakRequests(e, "resource", writesTo(e, "sqsqueues"))
		e.Delete("SQSQueue", "jobs")
		assertInternalError(t, e, "SQSQueue", "jobs")
		mend()
		e.WaitGone("SQSQueue", "jobs")
	})

	e.Run(t, "a Secret cannot be read", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Data("Secret", "key", "id: alias/jobs"))
		mend := breakRequests(e, "resource", harness.Requests{Verbs: "get", Resource: "secrets", Namespace: e.Namespace})
		e.Create("SQSQueue", "jobs", "properties: {kmsMasterKeyId: $(Secret/key/id)}")
		assertInternalError(t, e, "SQSQueue", "jobs")
		mend()
		assert.Equal(t, "alias/jobs", e.Live("SQSQueue", "jobs").Properties["KmsMasterKeyId"])
	})

	e.Run(t, "an old target cannot be pruned", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SQSQueue", "jobs", "")
		mend := breakRequests(e, "resource", harness.Requests{Verbs: "delete", Resource: "configmaps", Namespace: e.Namespace})
		e.Patch("SQSQueue", "jobs", "spec: {outputs: {configMap: {name: app}}}")
		assertInternalError(t, e, "SQSQueue", "jobs")
		mend()
		e.WaitReady("SQSQueue", "jobs")
		assert.False(t, e.Exists("ConfigMap", "jobs-sqsqueue"))
	})

	e.Run(t, "what a retained stack needs cannot be marked", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SNSTopic", "events", "")
		e.CreateReady("S3Bucket", "assets", "dependsOn: [{kind: SNSTopic, name: events}]")
		mend := breakRequests(e, "resource", writesTo(e, "snstopics"))
		e.Delete("S3Bucket", "assets")
		assertInternalError(t, e, "S3Bucket", "assets")
		mend()
		e.WaitGone("S3Bucket", "assets")
		assert.Contains(t, e.Get("SNSTopic", "events").Annotations[v1alpha1.AnnotationRetainedFor], "S3Bucket/assets")
	})

	e.Run(t, "the status cannot be written", func(t *testing.T, e *harness.Env) {
		mend := breakRequests(e, "resource", writesTo(e, "sqsqueues/status"))
		e.Create("SQSQueue", "jobs", "")
		assert.Equal(t, corev1.EventTypeWarning, e.WaitEvent("jobs", v1alpha1.ReasonInternalError, apiServerTrouble).Type)
		assert.Empty(t, e.Writes("SQSQueue", "jobs"), "an operation is saved before it is sent")
		mend()
		e.WaitReady("SQSQueue", "jobs")
	})

	e.Run(t, "an Account's finalizer cannot be added", func(t *testing.T, e *harness.Env) {
		mend := breakRequests(e, "account", harness.Requests{Verbs: "update patch", Resource: "accounts"})
		account := e.NewTeam("").Account
		assertInternalError(t, e, "Account", account)
		mend()
		e.WaitReady("Account", account)
	})

	e.Run(t, "a Blueprint's CRD cannot be made", func(t *testing.T, e *harness.Env) {
		mend := breakRequests(e, "blueprint", harness.Requests{Verbs: "create patch", Resource: "customresourcedefinitions"})
		e.Create("Blueprint", e.Namespace, fmt.Sprintf("kind: Tray, template: %q", harness.QueueTemplate("", "")))
		assertInternalError(t, e, "Blueprint", e.Namespace)
		mend()
		e.WaitReady("Blueprint", e.Namespace)
	})
}

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestKubectlExperience(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue,DynamoDBTable", NoPeriodicChecks: true}})
	e.Run(t, "kstatus is InProgress until the operator has seen a generation", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Queue("old", ""))
		e.WaitReady("SQSQueue", "old")
		require.NoError(t, e.Operator.Stop())
		defer e.Restart()
		e.Apply(harness.Queue("old", "properties: {delaySeconds: 1}") + harness.Queue("new", ""))
		kubectlStatusIs(t, e, "old", kstatus.InProgressStatus)
		kubectlStatusIs(t, e, "new", kstatus.InProgressStatus)
	})
	e.RunParallel(t, "kstatus and Events follow every stage", kubectlStages)
	e.RunParallel(t, "get shows Ready, the reason, the id and the age", kubectlColumns)
	e.RunParallel(t, "apply refuses a wrong type, an unknown field and a number out of range", kubectlRefusals)
	e.RunParallel(t, "explain describes properties and the shared spec", kubectlExplain)
	e.RunParallel(t, "an object waits for a missing Account and says what to apply", kubectlMissingAccount)
}

func kubectlStatusIs(t *testing.T, e *harness.Env, name string, want kstatus.Status) (message string) {
	t.Helper()
	object := harness.Object(e.Namespace, "SQSQueue", name)
	require.NoError(t, e.User.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	result, err := kstatus.Compute(object)
	require.NoError(t, err)
	assert.Equal(t, want, result.Status, result.Message)
	return result.Message
}

func kubectlStages(t *testing.T, e *harness.Env) {
	stage := func(reason string, want kstatus.Status) string {
		t.Helper()
		e.WaitReason("SQSQueue", "orders", reason)
		eventType := corev1.EventTypeNormal
		if want == kstatus.FailedStatus {
			eventType = corev1.EventTypeWarning
		}
		assert.Equal(t, eventType, e.WaitEvent("orders", reason).Type, reason)
		return kubectlStatusIs(t, e, "orders", want)
	}
	release := e.Hold("SQSQueue", "orders")
	e.Apply(harness.Queue("orders", `properties: {delaySeconds: "$(ConfigMap/settings/delay)"}`))
	stage(v1alpha1.ReasonWaitingForReference, kstatus.InProgressStatus)
	e.Apply(harness.Data("ConfigMap", "settings", `delay: "5"`))
	stage(v1alpha1.ReasonCreating, kstatus.InProgressStatus)
	assert.False(t, e.Exists("ConfigMap", "orders-sqsqueue"), "the ConfigMap came before the queue")
	release()
	stage(v1alpha1.ReasonAvailable, kstatus.CurrentStatus)
	published := e.ConfigMap("orders-sqsqueue")

	release, mend := e.Hold("SQSQueue", "orders"), e.Fail("SQSQueue", "orders", cfntest.OnUpdate, "that delay will not do")
	e.Patch("SQSQueue", "orders", "spec: {properties: {delaySeconds: 6}}")
	stage(v1alpha1.ReasonUpdating, kstatus.InProgressStatus)
	assert.Equal(t, published, e.ConfigMap("orders-sqsqueue"))
	release()
	assert.Contains(t, stage(v1alpha1.ReasonUpdateFailed, kstatus.FailedStatus), "that delay will not do")
	assert.Equal(t, published, e.ConfigMap("orders-sqsqueue"))
	assert.Contains(t, e.Kubectl("describe", "sqsqueue", "orders"), "Warning  UpdateFailed")
	mend()
	e.Patch("SQSQueue", "orders", "spec: {properties: {delaySeconds: 7}}")
	stage(v1alpha1.ReasonAvailable, kstatus.CurrentStatus)
	e.Patch("SQSQueue", "orders", "spec: {properties: {queueName: renamed}}")
	stage(v1alpha1.ReasonAwaitingApproval, kstatus.FailedStatus)

	release = e.Hold("SQSQueue", "orders")
	e.Delete("SQSQueue", "orders")
	stage(v1alpha1.ReasonDeleting, kstatus.TerminatingStatus)
	assert.True(t, e.Exists("ConfigMap", "orders-sqsqueue"), "the ConfigMap went before the queue")
	release()
	e.WaitGone("SQSQueue", "orders")
	assert.False(t, e.Exists("ConfigMap", "orders-sqsqueue"))
}

func kubectlColumns(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders", ""))
	queue := e.WaitReady("SQSQueue", "orders")
	header, row, _ := strings.Cut(e.Kubectl("get", "sqsqueues"), "\n")
	assert.Equal(t, []string{"NAME", "READY", "REASON", "ID", "AGE"}, strings.Fields(header))
	require.Len(t, strings.Fields(row), 5)
	assert.Equal(t, []string{"orders", "True", "Available", queue.Status.Outputs["queueUrl"]}, strings.Fields(row)[:4])
	header, row, _ = strings.Cut(e.Kubectl("get", "sqsqueues", "-o", "wide"), "\n")
	assert.Equal(t, []string{"NAME", "READY", "REASON", "ID", "AGE", "DRIFTED", "MESSAGE"}, strings.Fields(header))
	assert.Contains(t, row, harness.Message(queue))
}

func kubectlRefusals(t *testing.T, e *harness.Env) {
	refusals := map[string]string{
		harness.Queue("a", `properties: {fifoQueue: "yes"}`):     "spec.properties.fifoQueue in body must be of type boolean",
		harness.Queue("b", "properties: {visibilityTimout: 60}"): `unknown field "spec.properties.visibilityTimout"`,
		harness.Queue("c", "properties: {visibilityTimeout: 43201}"): "spec.properties.visibilityTimeout in body " +
			"should be less than or equal to 43200",
		harness.Queue("d", "deletionPolicy: Keep"):               `spec.deletionPolicy: Unsupported value: "Keep"`,
		harness.Manifest("DynamoDBTable", "e", "properties: {}"): "spec.properties.keySchema: Required value",
	}
	for manifest, want := range refusals {
		assert.ErrorContains(t, e.TryApply(manifest), want)
	}
	assert.Empty(t, e.Kubectl("get", "sqsqueues,dynamodbtables", "-o", "name"))
}

func kubectlExplain(t *testing.T, e *harness.Env) {
	e.Eventually("the API server to publish the schema", func() bool {
		return strings.Contains(e.Kubectl("get", "--raw", "/openapi/v3"), "apis/sqs.cairn.dev/v1alpha1")
	})
	for field, want := range map[string]string{
		"sqsqueue.spec.properties.visibilityTimeout": "DESCRIPTION: An integer from 0 to 43200, or a reference.",
		"sqsqueue.spec.properties.fifoQueue":         "fifoQueue <boolean>",
		"sqsqueue.spec.properties.queueName":         "replaces the resource",
		"sqsqueue.spec.deletionPolicy":               "Retain",
		"sqsqueue.spec.outputs.configMap.data":       "$(self/",
	} {
		assert.Contains(t, strings.Join(strings.Fields(e.Kubectl("explain", field)), " "), want, field)
	}
	assert.NotContains(t, e.Kubectl("explain", "sqsqueue.spec"), "<no description>")
}

func kubectlMissingAccount(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders", "account: "+e.Namespace))
	waiting := e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForAccount, "there is no Account "+e.Namespace)
	assert.Empty(t, e.Writes("SQSQueue", "orders"))
	// The message holds the very manifest to apply.
	_, advice, found := strings.Cut(harness.Message(waiting), "can apply ")
	require.True(t, found)
	e.Apply("---\n" + strings.Replace(advice, "REGION", "eu-north-1", 1))
	assert.Equal(t, "eu-north-1", e.Live("SQSQueue", "orders").Region)
}

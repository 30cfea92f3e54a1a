package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func rawStackInline(t *testing.T, e *harness.Env) {
	template := harness.QueueTemplate("Delay: {Type: Number}, Dead: {Type: String}",
		"DelaySeconds: !Ref Delay, RedrivePolicy: {deadLetterTargetArn: !Ref Dead, maxReceiveCount: 3}")
	e.Apply(harness.Manifest("Stack", "raw", fmt.Sprintf("template: %q, parameters: {Delay: 4, Dead: $(SQSQueue/dead/arn)}", template)) +
		harness.Queue("dead", ""))
	stack := e.WaitReady("Stack", "raw")
	assert.Equal(t, stack.Status.Outputs["arn"], e.ConfigMap("raw-stack")["ARN"])
	assert.Contains(t, queueProperty(e, "Stack", "raw", "RedrivePolicy"), e.Get("SQSQueue", "dead").Status.Outputs["arn"])

	e.Patch("Stack", "raw", "spec: {parameters: {Delay: 5}}")
	e.WaitReady("Stack", "raw")
	assert.Equal(t, "5", queueProperty(e, "Stack", "raw", "DelaySeconds"))
	e.Patch("Stack", "raw", "spec: {parameters: {Dealy: 5}}")
	assert.Contains(t, harness.Message(e.WaitReason("Stack", "raw", v1alpha1.ReasonInvalidSpec)), "spec.parameters.Dealy")

	e.Remove("Stack", "raw")
	_, found := e.Cloud.Sim.Resource("AWS::SQS::Queue", stack.Status.Outputs["arn"])
	assert.False(t, found)
}

func rawStackFromConfigMap(t *testing.T, e *harness.Env) {
	write := func(template string) {
		e.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: templates}, data: {queue.yaml: %q}}", template))
	}
	e.Create("Stack", "raw", "template: $(ConfigMap/templates/queue.yaml)")
	assert.Contains(t, harness.Message(e.WaitReason("Stack", "raw", v1alpha1.ReasonWaitingForReference)), "ConfigMap/templates")
	write(harness.QueueTemplate("", "DelaySeconds: 1"))
	stack := e.WaitReady("Stack", "raw")
	write(harness.QueueTemplate("", "DelaySeconds: 2"))
	e.Eventually("the queue to follow", func() bool { return queueProperty(e, "Stack", "raw", "DelaySeconds") == "2" })

	e.Delete("ConfigMap", "templates")
	e.WaitReason("Stack", "raw", v1alpha1.ReasonWaitingForReference)
	assert.Equal(t, stack.Status.Outputs["arn"], e.ConfigMap("raw-stack")["ARN"])
	e.Remove("Stack", "raw")
	_, found := e.Cloud.Sim.Stack(stack.Status.Stack.Name)
	assert.False(t, found, "deleting needs no template")
}

func rawStackThroughBucket(t *testing.T, e *harness.Env) {
	padding := strings.Repeat("x", 60_000)
	large := func(properties string) string {
		return fmt.Sprintf("template: %q", "Metadata: {Padding: "+padding+"}\n"+harness.QueueTemplate("", properties))
	}
	e.Create("Stack", "large", large("DelaySeconds: 1"))
	e.Create("IAMRole", "large", `properties: {assumeRolePolicyDocument: {Statement: [{Sid: `+padding+`}]}}`)
	e.PatchAccount("spec: {permissionsBoundary: " + harness.Boundary + "}")
	for _, kind := range []string{"Stack", "IAMRole"} {
		e.WaitMessage(kind, "large", "templateBucket")
		e.WaitCondition(kind, "large", v1alpha1.ConditionStalled, "True")
	}
	assert.Empty(t, e.NamespaceWrites())

	_, err := e.Cloud.Sim.AddResource(cfntest.Place{}, "AWS::S3::Bucket", map[string]any{"BucketName": "templates"})
	require.NoError(t, err)
	e.PatchAccount("spec: {templateBucket: templates}")
	for _, kind := range []string{"Stack", "IAMRole"} {
		assert.Greater(t, len(e.Stack(e.WaitReady(kind, "large")).Template), len(padding))
	}

	e.Patch("Stack", "large", "spec: {"+large("QueueName: renamed")+"}")
	e.Approve("Stack", "large")
	assert.Contains(t, e.WaitReady("Stack", "large").Status.Outputs["arn"], "renamed")
}

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestSharedSpec(t *testing.T) {
	operator := harness.OperatorOptions{Kinds: "SQSQueue,SSMParameter", NoPeriodicChecks: true}
	e := harness.New(t, harness.Options{Operator: operator, Account: "tags: {owner: platform}"})
	e.RunParallel(t, "dependsOn orders creation and deletion", sharedSpecDependsOn)
	e.RunParallel(t, "suspend changes nothing in AWS and keeps publishing", sharedSpecSuspend)
	e.RunParallel(t, "overrides are merged last and take references", sharedSpecOverrides)
	e.RunParallel(t, "tags reach the resource in its own shape, and the Account's win", sharedSpecTags)
}

func sharedSpecDependsOn(t *testing.T, e *harness.Env) {
	release := e.Hold("SQSQueue", "first")
	e.Apply(harness.Queue("second", "dependsOn: [{kind: SQSQueue, name: first}]") + harness.Queue("first", ""))
	e.WaitReason("SQSQueue", "second", v1alpha1.ReasonWaitingForReference, "spec.dependsOn[0]", "SQSQueue/first to be Ready")
	assert.Empty(t, e.Writes("SQSQueue", "second"))
	release()
	e.WaitReady("SQSQueue", "second")

	e.Delete("SQSQueue", "first")
	e.WaitReason("SQSQueue", "first", v1alpha1.ReasonInUse, "SQSQueue/second")
	e.Patch("SQSQueue", "second", "spec: {dependsOn: null}")
	e.WaitGone("SQSQueue", "first")
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SQSQueue", "second"))
}

func sharedSpecSuspend(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders", "properties: {delaySeconds: 1}") + harness.Queue("unborn", "suspend: true"))
	e.AssertRefused("SQSQueue", "unborn", v1alpha1.ReasonSuspended)
	e.WaitReady("SQSQueue", "orders")
	published := e.ConfigMap("orders-sqsqueue")

	e.Patch("SQSQueue", "orders", "spec: {suspend: true}")
	assert.Equal(t, v1alpha1.ReasonSuspended, harness.Reason(e.WaitReady("SQSQueue", "orders")))
	e.Patch("SQSQueue", "orders", "spec: {properties: {delaySeconds: 2}}")
	held := e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonSuspended)
	assert.True(t, meta.IsStatusConditionFalse(held.Status.Conditions, v1alpha1.ConditionReady))
	e.Delete("ConfigMap", "orders-sqsqueue")
	assert.Equal(t, published, e.ConfigMap("orders-sqsqueue"))
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SQSQueue", "orders"))

	e.Patch("SQSQueue", "orders", "spec: {suspend: false}")
	assert.Equal(t, "2", fmt.Sprint(e.Live("SQSQueue", "orders").Properties["DelaySeconds"]))
}

func sharedSpecOverrides(t *testing.T, e *harness.Env) {
	e.Apply(harness.Queue("orders",
		`properties: {delaySeconds: 1, visibilityTimeout: 30}, overrides: {DelaySeconds: 2, KmsMasterKeyId: "alias/$(cairn:namespace)"}`) +
		harness.Queue("unknown", "overrides: {NotYetInvented: true}"))
	sent := e.Live("SQSQueue", "orders").Properties
	assert.Equal(t, "2 30 alias/"+e.Namespace,
		fmt.Sprint(sent["DelaySeconds"], " ", sent["VisibilityTimeout"], " ", sent["KmsMasterKeyId"]))
	// Only AWS knows whether a property that is newer than the catalog exists.
	e.WaitReason("SQSQueue", "unknown", v1alpha1.ReasonCreateFailed, "NotYetInvented")

	e.Patch("SQSQueue", "orders", "spec: {overrides: {QueueName: renamed}}")
	e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonAwaitingApproval)
}

func sharedSpecTags(t *testing.T, e *harness.Env) {
	const tags = "tags: {team: shop, owner: me, cairn.dev/name: other}"
	e.Apply(harness.Queue("tagged", tags+", properties: {tags: [{key: own, value: kept}]}") +
		harness.Manifest("SSMParameter", "tagged", tags+", properties: {type: String, value: v}"))
	want := map[string]string{"team": "shop", "owner": "platform", v1alpha1.TagName: "tagged", v1alpha1.TagNamespace: e.Namespace}
	queue, parameter := e.Live("SQSQueue", "tagged"), e.Live("SSMParameter", "tagged")
	stack, _ := e.Cloud.Sim.Stack(queue.Stack)
	assert.Subset(t, stack.Tags, want)
	assert.Contains(t, harness.JSON(t, queue.Properties["Tags"]), `{"Key":"own","Value":"kept"}`)
	for key, value := range want {
		// The simulator also propagates a stack's tags, so the template must be looked at too.
		for _, text := range []string{stack.Template, harness.JSON(t, queue.Properties["Tags"])} {
			assert.Contains(t, text, fmt.Sprintf(`{"Key":%q,"Value":%q}`, key, value))
		}
		assert.Contains(t, harness.JSON(t, parameter.Properties["Tags"]), fmt.Sprintf("%q:%q", key, value))
	}

	e.Patch("SQSQueue", "tagged", "spec: {tags: {team: null}}")
	assert.NotContains(t, harness.JSON(t, e.Live("SQSQueue", "tagged").Properties["Tags"]), "team")
}

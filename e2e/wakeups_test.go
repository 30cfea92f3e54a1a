package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// Here every poll and retry is hours away, so only a watch can wake an object that the test does not touch.
func TestWhatIsReadIsWatched(t *testing.T) {
	const kinds = "SQSQueue,SQSQueuePolicy,SNSTopic,SNSSubscription,SSMParameter"
	operator := harness.OperatorOptions{Kinds: kinds, NoPeriodicChecks: true, Args: []string{"--time-scale=10000"}}
	e := harness.New(t, harness.Options{Operator: operator, Proxy: true})
	// They take turns, so that what one does cannot wake the objects of another.
	e.Run(t, "a queue's second policy goes ahead when the first moves away", wakeSecondPolicy)
	e.Run(t, "a subscription warns when the queue's policy moves away", wakeDeliveryAdvice)
	e.Run(t, "a planned ARN follows the other object's namespace", wakeOnOtherNamespace)
	e.Run(t, "a planned ARN follows the other object's Account", wakeOnOtherAccount)
	e.Run(t, "a Blueprint takes a kind that another gives up", wakeSecondBlueprint)
}

// pushToReady stands in for the operator's own polls.
func pushToReady(e *harness.Env, kind, name string) {
	e.Eventually(kind+"/"+name+" to be Ready", func() bool { return harness.Reason(e.LookAgain(kind, name)) == v1alpha1.ReasonAvailable })
}

// policyOn is the spec of an SQSQueuePolicy that lets SNS send to a queue.
func policyOn(queue string) string {
	return fmt.Sprintf(`properties: {queues: [$(SQSQueue/%s/queueUrl)], policyDocument: {Statement: [
  {Effect: Allow, Principal: {Service: sns.amazonaws.com}, Action: "sqs:SendMessage"}]}}`, queue)
}

// createMovablePolicy makes the queues orders and spare, and a policy on orders. It returns what moves that to spare.
func createMovablePolicy(e *harness.Env) (move func()) {
	for _, name := range []string{"orders", "spare"} {
		e.Create("SQSQueue", name, "")
		pushToReady(e, "SQSQueue", name)
	}
	e.Create("SQSQueuePolicy", "first", policyOn("orders"))
	pushToReady(e, "SQSQueuePolicy", "first")
	return func() {
		release := e.Hold("SQSQueuePolicy", "first")
		e.Patch("SQSQueuePolicy", "first", "spec: {approval: Never, "+policyOn("spare")+"}")
		// Whatever the edit itself wakes must find the old policy still in AWS.
		e.Eventually("the update to begin", func() bool { return e.LookAgain("SQSQueuePolicy", "first").Status.Operation != nil })
		release()
		pushToReady(e, "SQSQueuePolicy", "first")
	}
}

func wakeSecondPolicy(t *testing.T, e *harness.Env) {
	move := createMovablePolicy(e)
	e.Create("SQSQueuePolicy", "second", policyOn("orders"))
	e.AssertRefused("SQSQueuePolicy", "second", v1alpha1.ReasonInvalidSpec, "SQSQueuePolicy/first")
	move()
	e.Eventually("the second policy's stack", func() bool { return len(e.Writes("SQSQueuePolicy", "second")) > 0 })
	pushToReady(e, "SQSQueuePolicy", "second")
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SQSQueuePolicy", "second"))
}

func wakeDeliveryAdvice(t *testing.T, e *harness.Env) {
	const advice = "SQSQueue/orders does not allow the topic"
	move := createMovablePolicy(e)
	e.Create("SNSTopic", "events", "")
	pushToReady(e, "SNSTopic", "events")
	// With no drift check to follow, nothing more is heard of the subscription's own stack.
	e.Create("SNSSubscription", "events",
		"drift: Ignore, properties: {topicArn: $(SNSTopic/events/arn), protocol: sqs, endpoint: $(SQSQueue/orders/arn)}")
	pushToReady(e, "SNSSubscription", "events")
	require.NotContains(t, harness.Message(e.Get("SNSSubscription", "events")), advice)
	move()
	e.WaitMessage("SNSSubscription", "events", advice)
}

// referToPlannedARN makes an SSMParameter that waits for the planned ARN of a queue in a new namespace, whose Account is missing.
// The queue's status then stays as it is, so that it wakes nothing.
func referToPlannedARN(e *harness.Env) (other *harness.Env) {
	name := harness.RandomName()
	other = e.CreateNamespace(name, name)
	other.Create("SQSQueue", "orders", "sharedWith: ['*'], properties: {queueName: "+name+"}")
	other.WaitReason("SQSQueue", "orders", v1alpha1.ReasonWaitingForAccount)
	e.Apply(harness.Parameter("arn", "$("+name+"/SQSQueue/orders/plannedArn)"))
	e.WaitReason("SSMParameter", "arn", v1alpha1.ReasonWaitingForReference, "Account")
	e.HoldRequests(harness.Requests{Verbs: "update patch", Namespace: name})
	return other
}

func assertPlannedARN(t *testing.T, e *harness.Env, want string) {
	t.Helper()
	e.Eventually("the parameter's stack", func() bool { return len(e.Writes("SSMParameter", "arn")) > 0 })
	pushToReady(e, "SSMParameter", "arn")
	assert.Equal(t, want, referenceValue(e, "arn"))
}

func wakeOnOtherNamespace(t *testing.T, e *harness.Env) {
	other := referToPlannedARN(e)
	other.PatchNamespace("metadata: {annotations: {cairn.dev/account: " + e.Account + "}}")
	assertPlannedARN(t, e, "arn:aws:sqs:eu-west-1:123456789012:"+other.Namespace)
}

func wakeOnOtherAccount(t *testing.T, e *harness.Env) {
	other := referToPlannedARN(e)
	other.CreateAccount(other.Account, "region: us-west-2")
	assertPlannedARN(t, e, "arn:aws:sqs:us-west-2:123456789012:"+other.Namespace)
}

func wakeSecondBlueprint(_ *testing.T, e *harness.Env) {
	template := harness.QueueTemplate("", "")
	e.ServeBlueprint("Relay", template, "")
	e.Create("Blueprint", "heir", fmt.Sprintf("kind: Relay, template: %q", template))
	e.WaitReason("Blueprint", "heir", v1alpha1.ReasonInvalidSpec, "already serves")
	e.Remove("Blueprint", "relay")
	e.WaitReady("Blueprint", "heir")
}

func TestAnObjectThatMissesItsWakeUpGetsAnotherPass(t *testing.T) {
	e := harness.New(t, harness.Options{Proxy: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})
	e.Create("SQSQueue", "jobs", "properties: {delaySeconds: $(ConfigMap/settings/delay)}")
	e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonWaitingForReference)
	e.FreezeWatches("configmaps")
	e.Apply(harness.Data("ConfigMap", "settings", `delay: "5"`))
	assert.Equal(t, "5", fmt.Sprint(e.Live("SQSQueue", "jobs").Properties["DelaySeconds"]))
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	roleAnnotation = "eks.amazonaws.com/role-arn"
	// workerExample has each object before the one that it needs.
	workerExample = `
apiVersion: iam.cairn.dev/v1alpha1
kind: IAMRole
metadata: {name: worker}
spec:
  assumedBy: {serviceAccount: worker}
  grants:
    - {kind: SQSQueue, name: orders, access: read}
---
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata: {name: orders}
spec:
  properties:
    visibilityTimeout: 60
    redrivePolicy:
      deadLetterTargetArn: $(SQSQueue/orders-dead/arn)
      maxReceiveCount: 5
---
apiVersion: sqs.cairn.dev/v1alpha1
kind: SQSQueue
metadata: {name: orders-dead}
`
)

func TestAccess(t *testing.T) {
	kinds := "SQSQueue,SQSQueuePolicy,SNSTopic,SNSSubscription,S3Bucket,KMSKey,IAMRole,IAMRolePolicy"
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: kinds}})

	e.RunTeam(t, "a pod gets a role that reads its queue", harness.IAMAccount, accessForPod)
	e.RunTeam(t, "a chart's ServiceAccount is annotated and left clean", harness.IAMAccount, accessThroughChartsServiceAccount)
	e.RunTeam(t, "a ServiceAccount has one role", harness.IAMAccount, accessConflicts)
	e.RunTeam(t, "Pod Identity gets its association", podIdentityAccount, accessByPodIdentity)
	e.RunTeam(t, "a grant follows a key that is added later", harness.IAMAccount, accessFollowsKey)
	e.RunTeam(t, "a second chart adds to a role", harness.IAMAccount, accessAddedToRole)
	e.RunTeam(t, "two topics feed one queue, and then one does", "", accessFromTwoTopics)
	e.RunTeam(t, "a bucket notifies a queue in either order", "", accessFromBucket)
	e.RunTeam(t, "a subscription says what it lacks", "", accessAdvice)
	e.RunTeam(t, "a queue's policy has one owner", "", accessPolicyHasOneOwner)
}

// checkWorkerExample checks what the example's pod would see, and returns the queue's and the role's outputs.
func checkWorkerExample(t *testing.T, e *harness.Env) (queue, role map[string]string) {
	t.Helper()
	role = e.WaitReady("IAMRole", "worker").Status.Outputs
	queue = e.WaitReady("SQSQueue", "orders").Status.Outputs
	assert.Equal(t, role["arn"], e.ServiceAccount("worker").Annotations[roleAnnotation])
	environment := e.ConfigMap("orders-sqsqueue")
	for _, name := range []string{"QUEUE_URL", "QUEUE_NAME", "ARN", "ID", "REGION", "ACCOUNT_ID"} {
		assert.NotEmpty(t, environment[name], name)
	}
	return queue, role
}

func accessForPod(t *testing.T, e *harness.Env) {
	dev := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM)
	dev.Apply(workerExample)
	queue, role := checkWorkerExample(t, dev)
	policies := e.Property("AWS::IAM::Role", role["arn"], "Policies")
	assert.Contains(t, policies, queue["arn"])
	assert.Contains(t, policies, "sqs:ReceiveMessage")
	assert.NotContains(t, policies, "sqs:SendMessage")
	assert.NotContains(t, policies, "*")
	assert.Contains(t, e.Property("AWS::IAM::Role", role["arn"], "AssumeRolePolicyDocument"),
		`"system:serviceaccount:`+e.Namespace+`:worker"`)

	dev.Delete("ServiceAccount", "worker")
	assert.Equal(t, role["arn"], e.ServiceAccount("worker").Annotations[roleAnnotation], "it is made again")
	dev.Patch("IAMRole", "worker", "spec: {assumedBy: {serviceAccount: renamed}}")
	e.WaitGone("ServiceAccount", "worker")
	assert.Equal(t, role["arn"], e.ServiceAccount("renamed").Annotations[roleAnnotation])

	_, err := dev.User.Tool(t.Context(), workerExample, "kubectl", "delete",
		"--filename=-", "--namespace="+e.Namespace, "--timeout="+harness.Timeout.String())
	require.NoError(t, err)
	e.WaitGone("ServiceAccount", "renamed")
	assert.Empty(t, e.Stacks())
}

func accessThroughChartsServiceAccount(t *testing.T, e *harness.Env) {
	const manifest = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: app, labels: {chart: app}, annotations: {note: kept}}}`
	e.Apply(manifest, "--server-side", "--field-manager=helm")
	before := e.ServiceAccount("app")
	arn := e.CreateReady("IAMRole", "app", "assumedBy: {serviceAccount: app}").Status.Outputs["arn"]
	e.Apply(manifest, "--server-side", "--field-manager=helm")
	assert.Subset(t, e.ServiceAccount("app").Annotations, map[string]string{roleAnnotation: arn, "note": "kept"})

	e.Patch("ServiceAccount", "app", "metadata: {annotations: {"+roleAnnotation+": null}}")
	e.Eventually("the annotation to be repaired", func() bool { return e.ServiceAccount("app").Annotations[roleAnnotation] == arn })

	e.Remove("IAMRole", "app")
	after := e.ServiceAccount("app")
	assert.Equal(t, before.UID, after.UID)
	assert.Equal(t, before.Annotations, after.Annotations)
	assert.Equal(t, before.Labels, after.Labels)
	assert.Empty(t, after.OwnerReferences)
}

func accessConflicts(t *testing.T, e *harness.Env) {
	const foreign = "arn:aws:iam::123456789012:role/made-elsewhere"
	e.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: legacy, annotations: {` + roleAnnotation + `: "` + foreign + `"}}}`)
	e.Create("IAMRole", "legacy", "assumedBy: {serviceAccount: legacy}")
	assert.Contains(t, harness.Message(e.WaitReason("IAMRole", "legacy", v1alpha1.ReasonOutputConflict)), roleAnnotation)
	assert.Equal(t, foreign, e.ServiceAccount("legacy").Annotations[roleAnnotation])
	e.Patch("ServiceAccount", "legacy", "metadata: {annotations: {"+roleAnnotation+": null}}")
	first := e.WaitReady("IAMRole", "legacy").Status.Outputs["arn"]

	e.Create("IAMRole", "second", "assumedBy: {serviceAccount: legacy}")
	assert.Contains(t, harness.Message(e.WaitReason("IAMRole", "second", v1alpha1.ReasonOutputConflict)), "IAMRole/legacy")
	assert.Equal(t, first, e.ServiceAccount("legacy").Annotations[roleAnnotation])
	e.Delete("IAMRole", "legacy")
	second := e.WaitReady("IAMRole", "second").Status.Outputs["arn"]
	assert.Equal(t, second, e.ServiceAccount("legacy").Annotations[roleAnnotation])

	e.CreateReady("IAMRole", "mover", "assumedBy: {serviceAccount: mover}")
	e.Patch("IAMRole", "mover", "spec: {assumedBy: {serviceAccount: legacy}}")
	e.WaitReason("IAMRole", "mover", v1alpha1.ReasonOutputConflict)
	e.Remove("IAMRole", "mover")
	assert.Equal(t, second, e.ServiceAccount("legacy").Annotations[roleAnnotation], "the loser takes nothing with it")
}

func accessByPodIdentity(t *testing.T, e *harness.Env) {
	role := e.CreateReady("IAMRole", "worker", "assumedBy: {serviceAccount: worker}")
	association := e.Resource("AWS::EKS::PodIdentityAssociation", e.Stack(role).Resources["PodIdentity"])
	assert.Subset(t, association.Properties, map[string]any{
		"ClusterName": "prod", "Namespace": e.Namespace, "ServiceAccount": "worker", "RoleArn": role.Status.Outputs["arn"],
	})
	assert.NotContains(t, e.ServiceAccount("worker").Annotations, roleAnnotation)
}

func accessFollowsKey(t *testing.T, e *harness.Env) {
	e.Create("SQSQueue", "orders", "")
	e.Create("KMSKey", "main", "")
	e.Create("IAMRole", "worker", "assumedBy: {serviceAccount: worker}, grants: [{kind: SQSQueue, name: orders, access: read}]")
	role, key := e.WaitReady("IAMRole", "worker").Status.Outputs["arn"], e.WaitReady("KMSKey", "main").Status.Outputs["arn"]
	policies := func() string { return e.Property("AWS::IAM::Role", role, "Policies") }
	assert.NotContains(t, policies(), "kms:")

	e.Patch("SQSQueue", "orders", "spec: {properties: {kmsMasterKeyId: $(KMSKey/main/arn)}}")
	e.Eventually("the role to get the key", func() bool { return strings.Contains(policies(), key) })
	assert.Contains(t, policies(), "kms:Decrypt")
	e.Patch("SQSQueue", "orders", "spec: {properties: {kmsMasterKeyId: null}}")
	e.Eventually("the role to lose the key", func() bool { return !strings.Contains(policies(), "kms:") })
}

func accessAddedToRole(t *testing.T, e *harness.Env) {
	const grants = "grants: [{kind: S3Bucket, name: reports, access: write}]"
	e.Create("IAMRolePolicy", "reports", "properties: {policyName: reports, roleName: $(IAMRole/worker/id)}, "+grants)
	e.Create("IAMRolePolicy", "foreign", "properties: {policyName: reports, roleName: Administrator}, "+grants)
	e.Create("S3Bucket", "reports", "")
	e.Create("IAMRole", "worker", "assumedBy: {serviceAccount: worker}")
	policy := e.WaitReady("IAMRolePolicy", "reports").Status.Outputs["id"]
	assert.Equal(t, e.Get("IAMRole", "worker").Status.Outputs["id"], e.Property("AWS::IAM::RolePolicy", policy, "RoleName"))
	assert.Contains(t, e.Property("AWS::IAM::RolePolicy", policy, "PolicyDocument"),
		e.Get("S3Bucket", "reports").Status.Outputs["arn"]+"/*")
	assert.Len(t, e.Writes("IAMRole", "worker"), 1, "the role's own stack is not touched")
	e.WaitReason("IAMRolePolicy", "foreign", v1alpha1.ReasonNotAllowed)
	assert.Empty(t, e.Writes("IAMRolePolicy", "foreign"))

	e.Delete("IAMRole", "worker")
	assert.Contains(t, harness.Message(e.WaitReason("IAMRole", "worker", v1alpha1.ReasonInUse)), "IAMRolePolicy/reports")
	e.Delete("IAMRolePolicy", "reports")
	e.WaitGone("IAMRole", "worker")
}

// subscribeOrders makes a topic, and a subscription of the same name that sends it to the queue orders.
func subscribeOrders(e *harness.Env, name string) (topicARN string) {
	e.Create("SNSSubscription", name,
		fmt.Sprintf("properties: {topicArn: $(SNSTopic/%s/arn), protocol: sqs, endpoint: $(SQSQueue/orders/arn)}", name))
	e.Create("SNSTopic", name, "")
	return e.WaitReady("SNSTopic", name).Status.Outputs["arn"]
}

func accessFromTwoTopics(t *testing.T, e *harness.Env) {
	e.Create("SQSQueue", "orders", "allowFrom: [{kind: SNSTopic, name: web}, {kind: SNSTopic, name: till}]")
	web, till := subscribeOrders(e, "web"), subscribeOrders(e, "till")
	e.WaitReady("SNSSubscription", "web")
	e.WaitReady("SNSSubscription", "till")
	queue := []string{e.Get("SQSQueue", "orders").Status.Outputs["arn"]}
	assert.Equal(t, queue, e.Cloud.Sim.Deliveries(web))
	assert.Equal(t, queue, e.Cloud.Sim.Deliveries(till))

	e.Remove("SNSSubscription", "web")
	assert.Empty(t, e.Cloud.Sim.Deliveries(web))
	assert.Equal(t, queue, e.Cloud.Sim.Deliveries(till))

	e.Patch("SQSQueue", "orders", "spec: {allowFrom: [{kind: SNSTopic, name: till}]}")
	e.Remove("SNSTopic", "web")
	e.WaitReady("SQSQueue", "orders")
	assert.Equal(t, queue, e.Cloud.Sim.Deliveries(till))
}

func accessFromBucket(t *testing.T, e *harness.Env) {
	specs := map[string]string{
		"SQSQueue": "allowFrom: [{kind: S3Bucket, name: uploads}]",
		"S3Bucket": `deletionPolicy: Delete, properties: {bucketName: uploads-$(cairn:namespace),
  notificationConfiguration: {queueConfigurations: [{event: "s3:ObjectCreated:*", queue: $(SQSQueue/uploads/arn)}]}}`,
	}
	for _, order := range [][2]string{{"SQSQueue", "S3Bucket"}, {"S3Bucket", "SQSQueue"}} {
		e := e.NewNamespace()
		e.Create(order[0], "uploads", specs[order[0]])
		e.WaitReason(order[0], "uploads", v1alpha1.ReasonWaitingForReference)
		e.Create(order[1], "uploads", specs[order[1]])
		bucket, queue := e.WaitReady("S3Bucket", "uploads").Status.Outputs["arn"], e.WaitReady("SQSQueue", "uploads")
		assert.Contains(t, e.Property("AWS::S3::Bucket", bucket, "NotificationConfiguration"), queue.Status.Outputs["arn"])
		assert.Contains(t, queuePolicies(e, queue), bucket)
		assert.Len(t, e.NamespaceWrites(), 2)

		for _, kind := range order {
			e.Delete(kind, "uploads")
		}
		e.WaitGone("S3Bucket", "uploads")
		e.WaitGone("SQSQueue", "uploads")
	}
}

// queuePolicies returns as text every policy in AWS that names a queue.
func queuePolicies(e *harness.Env, queue *v1alpha1.Resource) (text string) {
	for _, resource := range e.Cloud.Sim.Resources("") {
		properties := fmt.Sprint(resource.Properties)
		if strings.HasSuffix(resource.Type, "Policy") && strings.Contains(properties, queue.Status.Outputs["queueUrl"]) {
			text += properties
		}
	}
	return text
}

func accessAdvice(t *testing.T, e *harness.Env) {
	const allow = "spec: {allowFrom: [{kind: SNSTopic, name: events}]}"
	e.Create("KMSKey", "main", "")
	e.Create("SQSQueue", "orders", "properties: {kmsMasterKeyId: $(KMSKey/main/arn)}")
	topic := subscribeOrders(e, "events")
	message := harness.Message(e.WaitReady("SNSSubscription", "events"))
	assert.Contains(t, message,
		"SQSQueue/orders does not allow the topic, so nothing is delivered: add {kind: SNSTopic, name: events} to its spec.allowFrom")
	assert.Contains(t, message, "KMSKey/main does not allow the topic")

	e.Patch("SQSQueue", "orders", allow)
	queue := e.WaitReady("SQSQueue", "orders")
	e.Wait("SNSSubscription", "events", "naming only the key", func(r *v1alpha1.Resource) bool {
		return strings.HasPrefix(harness.Message(r), e.Namespace+"/KMSKey/main")
	})
	assert.Empty(t, e.Cloud.Sim.Deliveries(topic))

	e.Patch("KMSKey", "main", allow)
	e.WaitReady("KMSKey", "main")
	e.WaitMessage("SNSSubscription", "events", "AWS runs this spec")
	assert.Equal(t, []string{queue.Status.Outputs["arn"]}, e.Cloud.Sim.Deliveries(topic))
}

func accessPolicyHasOneOwner(t *testing.T, e *harness.Env) {
	queue := e.CreateReady("SQSQueue", "orders", "allowFrom: [{service: events.amazonaws.com}]")
	e.Create("SQSQueuePolicy", "rival", `properties: {queues: [$(SQSQueue/orders/queueUrl)], policyDocument: {Statement: [
  {Effect: Allow, Principal: {Service: s3.amazonaws.com}, Action: "sqs:SendMessage", Resource: $(SQSQueue/orders/arn)}]}}`)
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueuePolicy", "rival", v1alpha1.ReasonInvalidSpec)), "has one policy")
	assert.Empty(t, e.Writes("SQSQueuePolicy", "rival"))

	e.Patch("SQSQueue", "orders", "spec: {allowFrom: null}")
	e.WaitReady("SQSQueuePolicy", "rival")
	e.Patch("SQSQueue", "orders", "spec: {allowFrom: [{service: events.amazonaws.com}]}")
	assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "orders", v1alpha1.ReasonInvalidSpec)), "SQSQueuePolicy/rival")
	assert.Contains(t, queuePolicies(e, queue), "s3.amazonaws.com")
	assert.NotContains(t, queuePolicies(e, queue), "events.amazonaws.com")
}

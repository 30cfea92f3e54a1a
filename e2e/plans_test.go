package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestPlans(t *testing.T) {
	const kinds = "SQSQueue,S3Bucket,DynamoDBTable,SNSTopic,BatchComputeEnvironment,ECSTaskDefinition"
	operator := harness.OperatorOptions{Kinds: kinds, Resync: time.Second}
	e := harness.New(t, harness.Options{Operator: operator})
	const batch = `properties: {type: UNMANAGED}`

	e.Run(t, "a rename waits for the approval of that very plan", func(t *testing.T, e *harness.Env) {
		first := e.CreateReady("S3Bucket", "sample", `properties: {bucketName: sample-one}`)
		e.Patch("S3Bucket", "sample", `spec: {properties: {bucketName: sample-other}}`)
		earlier := e.WaitReason("S3Bucket", "sample", v1alpha1.ReasonAwaitingApproval).Status.Plan.ID
		e.Patch("S3Bucket", "sample",
			`{metadata: {annotations: {cairn.dev/approve: `+earlier+`}}, spec: {properties: {bucketName: sample-two}}}`)
		e.WaitReason("S3Bucket", "sample", v1alpha1.ReasonAwaitingApproval)
		held := e.LookAgain("S3Bucket", "sample")
		require.Equal(t, v1alpha1.ReasonAwaitingApproval, harness.Reason(held))
		assert.NotEqual(t, earlier, held.Status.Plan.ID)
		assert.Equal(t, []v1alpha1.Change{{
			Resource: "Main", Type: "AWS::S3::Bucket", ID: "sample-one", Action: v1alpha1.ActionReplace, OldResource: v1alpha1.FateRetained,
			Properties: []v1alpha1.PropertyChange{
				{Name: "bucketName", Before: `"sample-one"`, After: `"sample-two"`, Replaces: v1alpha1.ReplacesAlways},
			},
		}}, held.Status.Plan.Changes)
		assert.NotContains(t, e.WritesTo(first), "UpdateStack")
		assert.Empty(t, e.Stack(first).ChangeSets)

		// The message holds the command that approves.
		_, command, _ := strings.Cut(harness.Message(held), "kubectl ")
		e.Kubectl(strings.Fields(command)...)
		replaced := e.WaitReady("S3Bucket", "sample")
		assert.Equal(t, "sample-two", e.ConfigMap("sample-s3bucket")["BUCKET_NAME"])
		assert.Nil(t, replaced.Status.Plan)
		require.Len(t, replaced.Status.LeftBehind, 1)
		assert.Equal(t, "sample-one", replaced.Status.LeftBehind[0].ID)
		assert.Equal(t, []cfntest.Event{cfntest.Created, cfntest.Replaced, cfntest.Retained}, e.Fate(first))
		assert.Contains(t, e.Stack(first).Policy, "Update:Replace", "the guard is back")
	})

	e.Run(t, "reverting the spec withdraws the plan", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SQSQueue", "jobs", "")
		e.Patch("SQSQueue", "jobs", `spec: {properties: {fifoQueue: true}}`)
		e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonAwaitingApproval)
		e.Patch("SQSQueue", "jobs", `spec: {properties: null}`)
		queue := e.WaitReady("SQSQueue", "jobs")
		assert.Nil(t, queue.Status.Plan)
		assert.NotContains(t, e.WritesTo(queue), "UpdateStack")
	})

	e.Run(t, "Always holds an update that replaces nothing", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SQSQueue", "jobs", `approval: Always`)
		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 45}}`)
		plan := e.Approve("SQSQueue", "jobs")
		require.Len(t, plan.Changes, 1)
		assert.Equal(t, v1alpha1.ActionModify, plan.Changes[0].Action)
		assert.Equal(t, []v1alpha1.PropertyChange{{Name: "visibilityTimeout", After: "45"}}, plan.Changes[0].Properties)
		assert.Contains(t, e.Stack(e.WaitReady("SQSQueue", "jobs")).Template, `"VisibilityTimeout":45`)
	})

	e.Run(t, "a kind that is replaced by design is not held", func(t *testing.T, e *harness.Env) {
		first := e.CreateReady("ECSTaskDefinition", "web", `properties: {containerDefinitions: [{name: web, image: "web:1"}]}`)
		e.Patch("ECSTaskDefinition", "web", `spec: {properties: {containerDefinitions: [{name: web, image: "web:2"}]}}`)
		assert.NotEqual(t, first.Status.Outputs["id"], e.WaitReady("ECSTaskDefinition", "web").Status.Outputs["id"])
	})

	e.Run(t, "a tag that replaces is guarded", func(t *testing.T, e *harness.Env) {
		first := e.CreateReady("BatchComputeEnvironment", "pool", batch+`, tags: {team: a}`)
		e.Patch("BatchComputeEnvironment", "pool", `spec: {tags: {team: b}}`)
		held := e.WaitReason("BatchComputeEnvironment", "pool", v1alpha1.ReasonAwaitingApproval)
		assert.Contains(t, harness.Message(held), "tags")
		assert.Equal(t, []cfntest.Event{cfntest.Created}, e.Fate(first))
	})

	e.Run(t, "only the change set knows", func(t *testing.T, e *harness.Env) {
		e.Cloud.Sim.DeclareReplacement("AWS::SNS::Topic", "SignatureVersion", true)
		first := e.CreateReady("SNSTopic", "events", `approval: Always`)
		e.Patch("SNSTopic", "events", `spec: {properties: {signatureVersion: "2"}}`)
		change := e.WaitReason("SNSTopic", "events", v1alpha1.ReasonAwaitingApproval).Status.Plan.Changes[0]
		assert.Equal(t, v1alpha1.ActionReplace, change.Action)
		assert.Equal(t, v1alpha1.FateDeleted, change.OldResource)
		assert.Equal(t, []cfntest.Event{cfntest.Created}, e.Fate(first))
	})

	e.Run(t, "the stack policy catches what both previews miss", func(t *testing.T, e *harness.Env) {
		e.Cloud.Sim.DeclareReplacement("AWS::DynamoDB::Table", "TableClass", false)
		first := e.CreateReady("DynamoDBTable", "orders", `properties: {`+harness.TableProperties+`}`)
		e.Patch("DynamoDBTable", "orders", `spec: {properties: {tableClass: STANDARD_INFREQUENT_ACCESS}}`)
		held := e.WaitReason("DynamoDBTable", "orders", v1alpha1.ReasonAwaitingApproval)
		assert.Contains(t, held.Status.Plan.Changes[0].Note, "stack policy")
		assert.Equal(t, []cfntest.Event{cfntest.Created}, e.Fate(first))

		e.Approve("DynamoDBTable", "orders")
		assert.Equal(t, first.Status.Outputs["id"], e.WaitReady("DynamoDBTable", "orders").Status.LeftBehind[0].ID)
	})

	e.Run(t, "an upgrade and a new chart label update nothing", func(t *testing.T, e *harness.Env) {
		queue := e.CreateReady("SQSQueue", "jobs", "")
		e.Restart()
		e.Patch("SQSQueue", "jobs", `metadata: {labels: {helm.sh/chart: shop-2.0.0}}`)
		assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.LookAgain("SQSQueue", "jobs")))
		assert.Equal(t, []string{"CreateStack"}, e.WritesTo(queue))
	})

	e.Run(t, "an Account's edit never replaces unasked", func(t *testing.T, e *harness.Env) {
		first := e.CreateReady("BatchComputeEnvironment", "pool", batch+`, approval: Never`)
		e.PatchAccount(`spec: {tags: {cost-centre: "42"}}`)
		e.WaitReason("BatchComputeEnvironment", "pool", v1alpha1.ReasonAwaitingApproval)
		assert.Equal(t, []cfntest.Event{cfntest.Created}, e.Fate(first))
	})
}

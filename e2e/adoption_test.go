package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestAdoption(t *testing.T) {
	const account = `{allow: {adopt: true}, serviceRoleARN: "arn:aws:iam::123456789012:role/service"}`
	operator := harness.OperatorOptions{Kinds: "SQSQueue,S3Bucket", Resync: time.Second}
	e := harness.New(t, harness.Options{Operator: operator, Account: account})
	existing := func(t *testing.T, e *harness.Env, awsType string, properties map[string]any) cfntest.Resource {
		resource, err := e.Cloud.Sim.AddResource(cfntest.Place{}, awsType, properties)
		require.NoError(t, err)
		return resource
	}

	e.Run(t, "a bucket is imported, and guarded from then on", func(t *testing.T, e *harness.Env) {
		existing(t, e, "AWS::S3::Bucket", map[string]any{"BucketName": "legacy"})
		bucket := e.CreateReady("S3Bucket", "assets", `adopt: {identifier: {bucketName: legacy}}, properties: {bucketName: legacy}`)
		assert.Equal(t, "legacy", e.ConfigMap("assets-s3bucket")["BUCKET_NAME"])
		assert.Equal(t, []cfntest.Event{cfntest.Imported}, e.Fate(bucket))
		stack := e.Stack(bucket)
		assert.Equal(t, map[string]string{"Main": "legacy"}, stack.Resources)
		assert.Equal(t, "assets", stack.Tags[v1alpha1.TagName])
		e.WaitDrifted("S3Bucket", "assets", metav1.ConditionFalse)

		e.Patch("S3Bucket", "assets", `spec: {adopt: null, properties: {bucketName: newer}}`)
		e.WaitReason("S3Bucket", "assets", v1alpha1.ReasonAwaitingApproval)
	})

	e.Run(t, "a spec that differs waits with a plan, and then AWS runs it", func(t *testing.T, e *harness.Env) {
		queue := existing(t, e, "AWS::SQS::Queue", map[string]any{"QueueName": "legacy.fifo", "FifoQueue": true, "VisibilityTimeout": 5})
		spec := `approval: Never, adopt: {identifier: {QueueUrl: "` + queue.ID + `"}}, properties: {visibilityTimeout: 60`
		e.Create("SQSQueue", "jobs", spec+"}")
		held := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonAwaitingApproval, "resets visibilityTimeout", "keeps fifoQueue")
		assert.Empty(t, e.WritesTo(held))

		cairn := func(args ...string) string {
			out, err := e.Cairn(append(args, "--namespace", e.Namespace)...)
			require.NoError(t, err)
			return out
		}
		shown := cairn("approve", "SQSQueue/jobs", "--yes")
		assert.Contains(t, shown, "~ visibilityTimeout: 5 -> 60")
		assert.Contains(t, shown, "= fifoQueue (left out, and kept): true")
		e.WaitReady("SQSQueue", "jobs")
		assert.Equal(t, "60", e.Property("AWS::SQS::Queue", queue.ID, "VisibilityTimeout"))
		e.WaitDrifted("SQSQueue", "jobs", metav1.ConditionFalse)
		assert.Contains(t, cairn("history", "SQSQueue/jobs"), held.Status.Plan.ID+" (Import)")

		writtenDown := harness.Queue("jobs", spec+", queueName: legacy.fifo, fifoQueue: true}")
		file := filepath.Join(t.TempDir(), "jobs.yaml")
		require.NoError(t, os.WriteFile(file, []byte(writtenDown), 0o600))
		assert.Contains(t, cairn("plan", "-f", file), "no property of a resource changes")
		e.Apply(writtenDown)
		assert.Equal(t, []cfntest.Event{cfntest.Imported}, e.Fate(e.WaitReady("SQSQueue", "jobs")))
	})

	e.Run(t, "a plan that is too large for status is shown in full", func(t *testing.T, e *harness.Env) {
		var rules []any
		for i := range 900 {
			rules = append(rules, map[string]any{"Prefix": fmt.Sprintf("rule-%0100d", i), "Status": "Enabled", "ExpirationInDays": 30})
		}
		existing(t, e, "AWS::S3::Bucket", map[string]any{"BucketName": "ruled", "LifecycleConfiguration": map[string]any{"Rules": rules}})
		e.Create("S3Bucket", "assets", `adopt: {identifier: {bucketName: ruled}}`)
		e.WaitReason("S3Bucket", "assets", v1alpha1.ReasonAwaitingApproval, "approve --full")
		shown, err := e.Cairn("approve", "S3Bucket/assets", "--namespace", e.Namespace, "--full")
		require.ErrorContains(t, err, "no terminal")
		assert.Equal(t, 900, strings.Count(shown, `"rule-`))
		assert.NotContains(t, shown+err.Error(), "left out")
	})

	e.Run(t, "a spec that names another resource is refused before any write", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Manifest("S3Bucket", "assets", `adopt: {identifier: {bucketName: one}}, properties: {bucketName: two}`))
		assert.Empty(t, e.WritesTo(e.WaitReason("S3Bucket", "assets", v1alpha1.ReasonInvalidSpec)))
	})

	e.Run(t, "a failed import says why, and leaves nothing behind", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Manifest("S3Bucket", "assets", `adopt: {identifier: {bucketName: nowhere}}`))
		failed := e.WaitReason("S3Bucket", "assets", v1alpha1.ReasonCreateFailed)
		assert.Contains(t, harness.Message(failed), "nowhere")
		e.Remove("S3Bucket", "assets")
		assert.False(t, e.HasStack(failed))
	})

	e.Run(t, "a takeover that would replace waits for approval", func(t *testing.T, e *harness.Env) {
		name := "cairn-elsewhere-" + e.Namespace
		first := e.CreateReady("SQSQueue", "jobs", `deletionPolicy: Retain`)
		stack := e.Stack(first)
		e.Remove("SQSQueue", "jobs")
		stack.Tags[v1alpha1.TagCluster] = "elsewhere"
		e.CreateStack(name, stack)

		e.Apply(harness.Queue("jobs", `adopt: {stack: `+name+`}, approval: Never, properties: {fifoQueue: true}`))
		e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonAwaitingApproval)
		e.Approve("SQSQueue", "jobs")
		assert.Equal(t, harness.ClusterName, e.Stack(e.WaitReady("SQSQueue", "jobs")).Tags[v1alpha1.TagCluster])
	})

	e.Run(t, "a stack that is not there is not made", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Queue("jobs", `adopt: {stack: cairn-no-such-stack}`))
		assert.Empty(t, e.WritesTo(e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonStackMissing)))
	})

	e.Run(t, "another object's stack is not taken over", func(t *testing.T, e *harness.Env) {
		victim := e.NewNamespace().CreateReady("SQSQueue", "jobs", "")
		e.Apply(harness.Queue("jobs", `adopt: {stack: `+victim.Status.Stack.Name+`}`))
		assert.Empty(t, e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonNotOwner).Status.Outputs)
		e.Remove("SQSQueue", "jobs")
		assert.Equal(t, []string{"CreateStack"}, e.WritesTo(victim))
	})
}

func TestMovingBetweenClusters(t *testing.T) {
	options := harness.OperatorOptions{Kinds: "SQSQueue,DynamoDBTable", ClusterName: "blue", Resync: time.Second}
	blue := harness.New(t, harness.Options{Operator: options, Account: `allow: {adopt: true}`})
	manifests := harness.Data("Secret", "key", "id: alias/aws/sqs") +
		harness.Queue("jobs", `properties: {kmsMasterKeyId: $(Secret/key/id), `+harness.Redrive("$(SQSQueue/dead/arn)")+`}`) +
		harness.Queue("dead", "") +
		harness.Manifest("DynamoDBTable", "orders", `deletionPolicy: Delete, properties: {`+harness.TableProperties+`}`)
	blue.Apply(manifests)
	jobs, table := blue.WaitReady("SQSQueue", "jobs"), blue.WaitReady("DynamoDBTable", "orders")

	second := harness.NewCluster(t)
	second.Cloud, second.Namespace = blue.Cloud, blue.Namespace
	second.Kubectl("create", "namespace", blue.Namespace)
	account := harness.Manifest("Account", "default", "region: "+harness.Region+", namespaceSelector: {}, allow: {adopt: true}")

	t.Run("the same cluster name re-attaches with no write", func(t *testing.T) {
		second := second.For(t)
		require.NoError(t, blue.Operator.Stop())
		blue.Cloud.Sim.ResetCalls()
		restored := second.StartOperator(options)
		// A backup tool restores in any order, and keeps finalizers.
		second.Apply(strings.ReplaceAll(manifests, "{name: jobs}", "{name: jobs, finalizers: [cairn.dev/finalizer]}"))
		second.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonWaitingForAccount)
		second.Apply(account)
		assert.Equal(t, jobs.Status.Outputs, second.WaitReady("SQSQueue", "jobs").Status.Outputs)
		second.WaitReady("DynamoDBTable", "orders")
		assert.Zero(t, blue.Cloud.Sim.Writes())

		second.Patch("DynamoDBTable", "orders", `spec: {suspend: true, deletionPolicy: Retain}`)
		second.Remove("DynamoDBTable", "orders")
		require.NoError(t, restored.Stop())
	})

	t.Run("another cluster name takes over, and the first lets go", func(t *testing.T) {
		green, blue := second.For(t), blue.For(t)
		blue.Restart()
		options.ClusterName = "green"
		green.StartOperator(options)
		// Both clusters get the same manifest, as they would from Git.
		takeover := harness.Manifest("DynamoDBTable", "orders",
			`adopt: {stack: `+table.Status.Stack.Name+`}, deletionPolicy: Delete, properties: {`+harness.TableProperties+`}`)
		blue.Apply(takeover)
		green.Apply(takeover)
		assert.Equal(t, table.Status.Outputs, green.WaitReady("DynamoDBTable", "orders").Status.Outputs)
		blue.WaitReason("DynamoDBTable", "orders", v1alpha1.ReasonNotOwner)
		blue.Remove("DynamoDBTable", "orders")
		assert.Equal(t, []string{"UpdateStack"}, blue.WritesTo(table))
		assert.Equal(t, "green", blue.Stack(table).Tags[v1alpha1.TagCluster])
	})
}

package e2e

import (
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	shopChart = "../config/examples/shop"
	shopKinds = "S3Bucket,SNSTopic,SNSSubscription,SQSQueue,IAMRole"
)

var shopObjects = map[string]string{
	"S3Bucket": "shop-receipts", "SNSTopic": "shop-events", "SQSQueue": "shop-orders",
	"SNSSubscription": "shop-orders", "IAMRole": "shop-worker",
}

// helmRunPod does what a kubelet would for the chart's Deployment, with the listeners moved to loopback.
func helmRunPod(t *testing.T, e *harness.Env) (process *harness.Process, metricsURL string) {
	t.Helper()
	var deployment appsv1.Deployment
	e.WaitExists("cairn", &deployment)
	pod := deployment.Spec.Template.Spec
	user, err := e.Cluster.ServiceAccount(t.Context(), e.Namespace, pod.ServiceAccountName)
	require.NoError(t, err)
	binary, err := harness.Binary()
	require.NoError(t, err)
	addresses, err := harness.FreeAddresses(2)
	require.NoError(t, err)

	cmd := user.Command(t.Context(), binary)
	cmd.Env = append(cmd.Env, e.Cloud.Env()...)
	for _, variable := range pod.Containers[0].Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	toLoopback := strings.NewReplacer("=:8080", "="+addresses[0], "=:8081", "="+addresses[1])
	for _, arg := range pod.Containers[0].Args {
		cmd.Args = append(cmd.Args, toLoopback.Replace(arg))
	}
	require.Subset(t, cmd.Args, []string{"--metrics-bind-address=" + addresses[0], "--health-probe-bind-address=" + addresses[1]})
	return e.Start(cmd), "http://" + addresses[0] + "/metrics"
}

func TestChartRunsTheOperatorWithItsOwnArgumentsAndRights(t *testing.T) {
	e := harness.NewCluster(t)
	e.StartCloud(harness.Options{})
	installChart(e, "--set=kinds={SQSQueue}")
	operator, metricsURL := helmRunPod(t, e)

	e.WaitReady("Account", "default")
	queue := e.CreateReady("SQSQueue", "orders", "")
	assert.Equal(t, queue.Status.Outputs["queueUrl"], e.ConfigMap("orders-sqsqueue")["QUEUE_URL"])
	metrics, err := harness.Scrape(metricsURL)
	require.NoError(t, err)
	assert.EqualValues(t, 1, metrics.Sum("leader_election_master_status"))

	installChart(e, "--set=kinds={SQSQueue},account.spec.tags.team=shop")
	e.Eventually("the Account's new tag", func() bool { return e.Stack(queue).Tags["team"] == "shop" })
	assert.NotContains(t, operator.Logs(), "forbidden")

	require.NoError(t, operator.Stop())
	e.Helm("uninstall", "cairn")
	assert.Nil(t, e.Get("SQSQueue", "orders").DeletionTimestamp)
	assert.Nil(t, e.Get("Account", "default").DeletionTimestamp)
	assert.Len(t, e.Cloud.Sim.Stacks(), 1)
}

func TestShopChart(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: shopKinds}})
	e.RunTeam(t, "install, upgrade, rollback and uninstall wait for AWS", harness.IAMAccount, shopLifecycle)
	e.RunTeam(t, "an install fails with AWS's reason", harness.IAMAccount, shopFails)
}

// shopHelm runs helm with --wait, as a developer.
func shopHelm(t *testing.T, dev *harness.Env, args ...string) error {
	if slices.Contains(args, shopChart) {
		// This cluster runs no pods.
		args = append(args, "--set=image=shop,replicas=0")
	}
	_, err := dev.User.Helm(t.Context(), append(args, "--wait", "--timeout="+harness.Timeout.String(), "--namespace="+dev.Namespace)...)
	return err
}

func shopLifecycle(t *testing.T, e *harness.Env) {
	dev, sim := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM), e.Cloud.Sim
	release := sim.Hold(cfntest.Match{Stack: "*" + e.Namespace + "-shop-worker-*"})
	installed := make(chan error, 1)
	go func() { installed <- shopHelm(t, dev, "install", "shop", shopChart) }()
	e.WaitReady("SNSSubscription", "shop-orders")
	e.WaitReason("IAMRole", "shop-worker", v1alpha1.ReasonCreating)
	assert.Contains(t, dev.Helm("status", "shop"), "STATUS: pending-install")
	release()
	require.NoError(t, <-installed)
	for kind, name := range shopObjects {
		assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.Get(kind, name)), kind)
	}
	queue, bucket := e.Get("SQSQueue", "shop-orders").Status.Outputs["arn"], e.Get("S3Bucket", "shop-receipts")
	assert.Equal(t, []string{queue}, sim.Deliveries(e.Get("SNSTopic", "shop-events").Status.Outputs["arn"]))

	var deployment appsv1.Deployment
	e.WaitExists("shop-worker", &deployment)
	e.WaitExists(deployment.Spec.Template.Spec.ServiceAccountName, &corev1.ServiceAccount{})
	for _, source := range deployment.Spec.Template.Spec.Containers[0].EnvFrom {
		assert.NotEmpty(t, e.ConfigMap(source.ConfigMapRef.Name))
	}

	// Helm applies on the server, so a field that the operator had taken would be a conflict.
	require.NoError(t, shopHelm(t, dev, "upgrade", "shop", shopChart, "--server-side=true", "--set=queue.visibilityTimeout=90"))
	assert.Equal(t, "90", e.Property("AWS::SQS::Queue", queue, "VisibilityTimeout"))
	require.NoError(t, shopHelm(t, dev, "rollback", "shop", "1", "--server-side=true"))
	assert.Equal(t, "60", e.Property("AWS::SQS::Queue", queue, "VisibilityTimeout"))
	assert.Len(t, e.UpdatedStacks(), 1, "no other stack was touched")
	for kind, name := range shopObjects {
		for _, owner := range e.Get(kind, name).ManagedFields {
			if owner.Manager != "helm" {
				assert.NotContains(t, owner.FieldsV1.String(), `"f:spec"`, "%s of %s", owner.Manager, kind)
			}
		}
	}

	require.NoError(t, shopHelm(t, dev, "uninstall", "shop"))
	left := e.Stacks()
	require.Len(t, left, 1)
	assert.Equal(t, bucket.Status.Stack.Name, left[0].Name, "only the bucket holds data")
}

func shopFails(t *testing.T, e *harness.Env) {
	const reason = "iam:CreateRole is denied by a service control policy"
	dev := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM)
	// Helm gives up early only when no object is still waiting, and nothing waits for the role.
	mend := e.Inject(cfntest.Fault{
		Match: cfntest.Match{Stack: "*" + e.Namespace + "-*", Type: "AWS::IAM::Role"}, Fail: cfntest.OnCreate, Message: reason,
	})
	err := shopHelm(t, dev, "install", "shop", shopChart)
	require.ErrorContains(t, err, reason)
	assert.NotContains(t, err.Error(), "deadline exceeded")

	mend()
	e.LookAgain("IAMRole", "shop-worker")
	e.WaitReady("IAMRole", "shop-worker")
	require.NoError(t, shopHelm(t, dev, "upgrade", "shop", shopChart))
	require.ErrorContains(t, shopHelm(t, dev, "upgrade", "shop", shopChart, "--set=queue.queueName=renamed"), "approve")
	require.NoError(t, shopHelm(t, dev, "rollback", "shop"))
}

func TestProgramsUseWhatTheOperatorMakesInMoto(t *testing.T) {
	e := harness.New(t, harness.Options{Moto: true, Account: harness.IAMAccount, Operator: harness.OperatorOptions{Kinds: shopKinds}})

	t.Run("the shop needs only its ConfigMaps", func(t *testing.T) {
		e := e.For(t)
		// moto's stacks can make neither a subscription nor a queue's policy.
		e.Apply(harness.Manifest("S3Bucket", "receipts", "") + harness.Queue("shop", ""))
		shop, err := harness.Build("./e2e/cmd/shop")
		require.NoError(t, err)
		cmd := exec.CommandContext(t.Context(), shop, "--order=three stones")
		cmd.Env = append(e.Cloud.Env(), "HOME="+t.TempDir())
		for _, configMap := range []string{"receipts-s3bucket", "shop-sqsqueue"} {
			for name, value := range e.ConfigMap(configMap) {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
		key, err := harness.Output(cmd)
		require.NoError(t, err)

		input := &s3.GetObjectInput{
			Bucket: aws.String(e.ConfigMap("receipts-s3bucket")["BUCKET_NAME"]), Key: aws.String(strings.TrimSpace(key)),
		}
		object, err := s3.NewFromConfig(e.Cloud.Config()).GetObject(t.Context(), input)
		require.NoError(t, err)
		body, err := io.ReadAll(object.Body)
		require.NoError(t, err)
		assert.Equal(t, "three stones", string(body))
		assert.NoError(t, object.Body.Close())
	})

	t.Run("a pod gets a role and a queue with dead letters", func(t *testing.T) {
		e := e.For(t)
		e.Apply(workerExample)
		queue, _ := checkWorkerExample(t, e)
		input := &sqs.GetQueueAttributesInput{QueueUrl: aws.String(queue["queueUrl"]), AttributeNames: []sqstypes.QueueAttributeName{"All"}}
		live, err := sqs.NewFromConfig(e.Cloud.Config()).GetQueueAttributes(t.Context(), input)
		require.NoError(t, err)
		assert.Equal(t, "60", live.Attributes["VisibilityTimeout"])
		assert.Contains(t, live.Attributes["RedrivePolicy"], e.Get("SQSQueue", "orders-dead").Status.Outputs["arn"])
	})
}

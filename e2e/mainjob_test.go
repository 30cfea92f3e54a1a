package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// mainJobTap stands between the operator and moto, which keeps no log of calls.
type mainJobTap struct {
	next    http.Handler
	mutex   sync.Mutex
	actions []string
}

func (tap *mainJobTap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	tap.mutex.Lock()
	tap.actions = append(tap.actions, form.Get("Action"))
	tap.mutex.Unlock()
	tap.next.ServeHTTP(w, r)
}

// writes returns every action so far that is not known to be a read.
func (tap *mainJobTap) writes() []string {
	tap.mutex.Lock()
	defer tap.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(tap.actions), func(action string) bool {
		return slices.ContainsFunc([]string{"Describe", "List", "Get", "Detect"}, func(verb string) bool {
			return strings.HasPrefix(action, verb)
		})
	})
}

func mainJobStart(t *testing.T) (*harness.Env, *mainJobTap) {
	moto, err := harness.StartMoto(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, moto.Stop()) })
	target, err := url.Parse(moto.URL)
	require.NoError(t, err)
	tap := &mainJobTap{next: httputil.NewSingleHostReverseProxy(target)}
	server := httptest.NewServer(tap)
	t.Cleanup(server.Close)
	return harness.New(t, harness.Options{Cloud: moto, Operator: harness.OperatorOptions{
		Kinds: "SQSQueue,S3Bucket,SNSTopic,DynamoDBTable,ECRRepository", Env: []string{"AWS_ENDPOINT_URL=" + server.URL},
	}}), tap
}

func TestMainJobAgainstMoto(t *testing.T) {
	e, tap := mainJobStart(t)
	ctx, queues := t.Context(), sqs.NewFromConfig(e.Cloud.Config())
	orders := func(timeout string) string {
		return harness.Queue("orders", "properties: {visibilityTimeout: "+timeout+", "+harness.Redrive("$(SQSQueue/orders-dead/arn)")+"}")
	}
	others := harness.Queue("orders-dead", "") + harness.Manifest("S3Bucket", "assets", "") + harness.Manifest("SNSTopic", "news", "") +
		harness.Manifest("DynamoDBTable", "carts", "properties: {"+harness.TableProperties+"}") +
		harness.Manifest("ECRRepository", "images", "properties: {repositoryName: images}")
	objects := []struct {
		kind, name, key string
		retained        bool
	}{
		{"SQSQueue", "orders", "QUEUE_URL", false}, {"SQSQueue", "orders-dead", "QUEUE_NAME", false},
		{"SNSTopic", "news", "TOPIC_NAME", false}, {"S3Bucket", "assets", "BUCKET_NAME", true},
		{"DynamoDBTable", "carts", "TABLE_NAME", true}, {"ECRRepository", "images", "REPOSITORY_URI", true},
	}

	e.Apply(orders("60") + others)
	e.Kubectl("wait", "--for=condition=Ready", "--timeout="+harness.Timeout.String(), "aws", "--all")
	for _, o := range objects {
		data := e.ConfigMap(o.name + "-" + strings.ToLower(o.kind))
		assert.NotEmpty(t, data[o.key], "%s of %s", o.key, o.name)
		assert.Regexp(t, "^arn:aws:", data["ARN"], o.name)
		assert.Subset(t, data, map[string]string{"REGION": harness.Region, "ACCOUNT_ID": "123456789012"})
	}

	queueURL := aws.String(e.Kubectl("get", "configmap", "orders-sqsqueue", "-o", "jsonpath={.data.QUEUE_URL}"))
	_, err := queues.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: queueURL, MessageBody: aws.String("two loaves")})
	require.NoError(t, err)
	received, err := queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: queueURL})
	require.NoError(t, err)
	require.Len(t, received.Messages, 1)
	assert.Equal(t, "two loaves", *received.Messages[0].Body)

	attributes := func() map[string]string {
		out, err := queues.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: queueURL, AttributeNames: []sqstypes.QueueAttributeName{"All"},
		})
		require.NoError(t, err)
		return out.Attributes
	}
	assert.Equal(t, "60", attributes()["VisibilityTimeout"])
	assert.Contains(t, attributes()["RedrivePolicy"], e.ConfigMap("orders-dead-sqsqueue")["ARN"])
	e.Apply(orders("120"))
	e.WaitReady("SQSQueue", "orders")
	assert.Equal(t, "120", attributes()["VisibilityTimeout"])

	written := append(slices.Repeat([]string{"CreateStack"}, len(objects)), "UpdateStack")
	require.Equal(t, written, tap.writes())
	e.Restart()
	for _, o := range objects {
		assert.Equal(t, "Available", harness.Reason(e.LookAgain(o.kind, o.name)), o.name)
	}
	assert.Equal(t, written, tap.writes(), "the restart wrote to CloudFormation")

	bucket := e.ConfigMap("assets-s3bucket")["BUCKET_NAME"]
	e.Kubectl("delete", "--timeout="+harness.Timeout.String(), "aws", "--all")
	// Describing a deleted stack would make moto create its resources again.
	listed, err := cloudformation.NewFromConfig(e.Cloud.Config()).ListStacks(ctx, &cloudformation.ListStacksInput{})
	require.NoError(t, err)
	statuses := map[string]cfntypes.StackStatus{}
	for _, stack := range listed.StackSummaries {
		statuses[*stack.StackName] = stack.StackStatus
	}
	for _, o := range objects {
		want := cfntypes.StackStatusDeleteComplete
		if o.retained {
			want = cfntypes.StackStatusCreateComplete
		}
		assert.Equal(t, want, statuses[e.StackName(o.kind, o.name)], o.name)
		assert.False(t, e.Exists("ConfigMap", o.name+"-"+strings.ToLower(o.kind)), "the ConfigMap of %s", o.name)
	}
	left, err := queues.ListQueues(ctx, &sqs.ListQueuesInput{})
	require.NoError(t, err)
	assert.Empty(t, left.QueueUrls)
	buckets := s3.NewFromConfig(e.Cloud.Config(), func(o *s3.Options) { o.UsePathStyle = true })
	_, err = buckets.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket})
	assert.NoError(t, err, "the retained bucket")
}

package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestAnOrderGoesThroughTheQueueIntoTheBucket(t *testing.T) {
	cloud, err := harness.StartMoto(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cloud.Stop()) })
	queue, err := sqs.NewFromConfig(cloud.Config()).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: aws.String("orders")})
	require.NoError(t, err)
	buckets := s3.NewFromConfig(cloud.Config())
	bucket := aws.String("receipts")
	_, err = buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{
		Bucket: bucket, CreateBucketConfiguration: &types.CreateBucketConfiguration{LocationConstraint: harness.Region},
	})
	require.NoError(t, err)

	shop, err := harness.Build("./e2e/cmd/shop")
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), shop, "--order=three stones")
	cmd.Env = append(cloud.Env(), "HOME="+t.TempDir(), "QUEUE_URL="+*queue.QueueUrl, "BUCKET_NAME="+*bucket, "REGION="+harness.Region)
	key, err := harness.Output(cmd)
	require.NoError(t, err)

	object, err := buckets.GetObject(t.Context(), &s3.GetObjectInput{Bucket: bucket, Key: aws.String(strings.TrimSpace(key))})
	require.NoError(t, err)
	body, err := io.ReadAll(object.Body)
	require.NoError(t, err)
	assert.Equal(t, "three stones", string(body))
	assert.NoError(t, object.Body.Close())
}

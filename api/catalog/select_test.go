package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSelectJoinsKindsAndServices(t *testing.T) {
	entries, err := Select("SQSQueue, sqs/*,S3Bucket,")
	require.NoError(t, err)
	var kinds []string
	for _, entry := range entries {
		kinds = append(kinds, entry.Kind)
	}
	assert.Equal(t, []string{"S3Bucket", "SQSQueue", "SQSQueueInlinePolicy", "SQSQueuePolicy"}, kinds)

	defaults, err := Select("default")
	require.NoError(t, err)
	for list, count := range map[string]int{"default,SQSQueue,EC2VPC": len(defaults) + 1, "*": 1967} {
		entries, err := Select(list)
		require.NoError(t, err)
		assert.Len(t, entries, count, list)
	}
}

func TestSelectSuggestsTheNearestName(t *testing.T) {
	for list, want := range map[string]string{
		"S3Bucket,SQSQeueu": `unknown kind "SQSQeueu": did you mean "SQSQueue"?`,
		"sqsqueue":          `"SQSQueue"?`,
		"AWS::SQS::Queue":   `"SQSQueue"?`,
		"Bucket":            `"S3Bucket"?`,
		"dynamdb/*":         `unknown service "dynamdb/*": did you mean "dynamodb/*"?`,
		"sqs":               `"sqs/*"?`,
		"defaults":          `"default"?`,
		"zzzzzz":            "cairn kinds",
		", ,":               "no kind is named",
	} {
		_, err := Select(list)
		assert.ErrorContains(t, err, want)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"arn", "id", "queueName", "queueUrl"}
	for word, want := range map[string]string{
		"ARN": "arn", "anr": "arn", "queueUri": "queueUrl", "url": "queueUrl",
		"endpoint": "", "": "", "名前": "", strings.Repeat("a", 1<<20): "",
	} {
		assert.Equal(t, want, Nearest(word, names))
	}
}

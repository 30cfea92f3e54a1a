package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/hack/internal/catalogfile"
)

// releasedQueue is a part of today's type. The tests spoil it, as if a release had had something else.
const releasedQueue = `SQSQueue sqs.cairn.dev AWS::SQS::Queue sqsqueues SQSQueueList

type AWS::SQS::Queue
attribute QueueUrl queueUrl text
properties
  DelaySeconds delaySeconds integer min=0 max=900
  QueueName queueName string
  RedrivePolicy redrivePolicy json
  Tags tags list<@Label>
object Label
  Key key string required
  Value value string required
`

func TestTheCatalogMustKeepWhatWasReleased(t *testing.T) {
	for _, s := range []spoiling{
		{"", "", ""},
		{"max=900", "max=60", ""},
		{"queueName string", "queueName string required", ""},
		{"redrivePolicy json", "redrivePolicy string", ""},
		{"SQSQueue sqs", "SQSLine sqs", "kind SQSLine has left the catalog"},
		{"sqsqueues", "queues", "has changed its names"},
		{"QueueUrl queueUrl", "QueueUrl url", "has lost the text attribute url"},
		{"queueUrl text", "queueUrl list", "has lost the list attribute queueUrl"},
		{"QueueName queueName", "Name queueName", "has lost the field spec.properties.queueName"},
		{"object Label\n", "object Label\n  QueueName queueName string\n", "has lost the field spec.properties.tags[].queueName"},
		{"queueName string", "queueName union<string|integer>", "no longer takes the shape integer at spec.properties.queueName"},
		{"redrivePolicy json", "redrivePolicy @Label", "no longer takes the shape @Label at spec.properties.redrivePolicy"},
		{"value string required", "value string", "now requires spec.properties.tags[].value"},
		{"min=0", "min=-1", "has narrowed the range of spec.properties.delaySeconds"},
		{" max=900", "", "has narrowed the range of spec.properties.delaySeconds"},
	} {
		released, err := catalogfile.Parse(strings.Replace(releasedQueue, s.old, s.spoiled, 1))
		require.NoError(t, err)
		report := strings.Join(catalogBreaches(released), "\n")
		if s.breach == "" {
			assert.Empty(t, report, s.spoiled)
		} else {
			assert.Contains(t, report, s.breach)
		}
	}
}

func TestTheCRDMustKeepWhatTheCatalogKeeps(t *testing.T) {
	released, err := catalogfile.Parse(releasedQueue)
	require.NoError(t, err)
	queue, _ := catalog.ByKind("SQSQueue")
	properties := crd.ForType(queue).Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["properties"]
	delete(properties.Properties["tags"].Items.Schema.Properties, "value")
	breaches := fieldsNotInSchema("spec.properties", released[0].Root, properties)
	assert.Equal(t, []string{"has a CRD without spec.properties.tags.value"}, breaches)
}

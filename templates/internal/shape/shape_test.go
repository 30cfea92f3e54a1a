package shape_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestBadPropertiesAreRefusedWithTheirPathAndFix(t *testing.T) {
	for _, c := range []struct{ kind, spec, field, words string }{
		{"SQSQeueu", "", "kind", "did you mean SQSQueue?"},
		{"Zzzzzzzz", "", "kind", "needs its Blueprint"},
		{"SQSQueue", "properties: {tags: [{zzz: a}]}", "spec.properties.tags[0].zzz", "the choices are key, value"},
		{"SQSQueue", "properties: {visibilityTimout: 1}", "spec.properties.visibilityTimout", "did you mean visibilityTimeout?"},
		{"SQSQueue", "properties: {QueueName: a}", "spec.properties.QueueName", "did you mean queueName?"},
		{"SQSQueue", "properties: {queueName: 1}", "spec.properties.queueName", "put it in quotes"},
		{"SQSQueue", `properties: {delaySeconds: "5"}`, "spec.properties.delaySeconds", "whole number"},
		{"SQSQueue", "properties: {delaySeconds: 1.5}", "spec.properties.delaySeconds", "whole number"},
		{"SQSQueue", `{"properties": {"delaySeconds": 1e999999999}}`, "spec.properties.delaySeconds", "whole number"},
		{"SQSQueue", `{"properties": {"delaySeconds": ` + strings.Repeat("9", 100_000) + `}}`, "spec.properties.delaySeconds", "64 digits"},
		{"SQSQueue", "properties: {delaySeconds: 901}", "spec.properties.delaySeconds", "at most 900"},
		{"SQSQueue", "properties: {delaySeconds: -1}", "spec.properties.delaySeconds", "at least 0"},
		{"SQSQueue", "properties: {redrivePolicy: {a: [null]}}", "spec.properties.redrivePolicy.a[0]", "null"},
		{"SQSQueue", "properties: {tags: [{key: a}]}", "spec.properties.tags[0].value", "is required"},
		{"SQSQueue", "properties: [a]", "spec.properties", "must be an object"},
		{"SQSQueue", "overrides: {queueName: a}", "spec.overrides.queueName", "write QueueName"},
		{"SQSQueue", "template: x", "spec.template", "no such field"},
		{"SQSQueue", "sharedWith: ['pr-[']", "spec.sharedWith[0]", "pattern"},
		{"S3Bucket", "outputs: {extra: [dualStackDomain]}", "spec.outputs.extra[0]", "did you mean dualStackDomainName?"},
		{"SNSSubscription", "properties: {protocol: sqs}", "spec.properties.topicArn", "is required"},
	} {
		fixture.Given(t, c.kind, c.spec).Refused(c.field, c.words)
	}
}

func TestWholeNumbersAreSentWithoutAFraction(t *testing.T) {
	for _, written := range []string{"60.0", "6e1"} {
		assert.Equal(t, json.Number("60"),
			fixture.Given(t, "SQSQueue", `{"properties": {"delaySeconds": `+written+`}}`).Property("DelaySeconds"))
	}
}

func TestOverridesMergeLast(t *testing.T) {
	s := fixture.Given(t, "SNSSubscription", `
properties: {protocol: sqs, endpoint: gone, filterPolicy: {kept: [a], changed: [b]}}
overrides: {TopicArn: topic, Endpoint: null, FilterPolicy: {changed: [c]}, Newer: {region: $(aws:region)}}`)
	assert.JSONEq(t, `{"Protocol": "sqs", "TopicArn": "topic", "FilterPolicy": {"kept": ["a"], "changed": ["c"]},
		"Newer": {"region": {"Ref": "AWS::Region"}}}`, fixture.AsJSON(t, s.Property()))
	fixture.Given(t, "SNSSubscription", "{properties: {protocol: sqs, topicArn: a}, overrides: {Protocol: null}}").
		Refused("spec.properties.protocol", "is required")
}

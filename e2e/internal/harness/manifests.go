package harness

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Parts of specs that many tests need.
const (
	// TableProperties are the least that a DynamoDBTable takes.
	TableProperties = "billingMode: PAY_PER_REQUEST, keySchema: [{attributeName: id, keyType: HASH}], " +
		"attributeDefinitions: [{attributeName: id, attributeType: S}]"
	// PostgresProperties make an RDSDBInstance whose password AWS manages.
	PostgresProperties = `engine: postgres, dbInstanceClass: db.t4g.micro, allocatedStorage: "20", dbName: shop, ` +
		"masterUsername: shop, manageMasterUserPassword: true"
	// Boundary is the permissions boundary of IAMAccount.
	Boundary = "arn:aws:iam::123456789012:policy/boundary"
	// IAMAccount is what an Account's spec needs for roles that pods assume. More lines may be added to it.
	IAMAccount = "permissionsBoundary: " + Boundary + "\nworkloadIdentity: {irsa: {issuer: https://issuer.example/id/1}}\n"
)

// Manifest returns one YAML document, which can be joined to others with +.
// Here and below, a spec or data is YAML in flow style without the outer braces.
func Manifest(kind, name, spec string) string { return document(kind, name, "spec", spec) }

// Queue is the manifest of an SQSQueue.
func Queue(name, spec string) string { return Manifest("SQSQueue", name, spec) }

// Parameter is the manifest of an SSMParameter, the simplest resource that holds any text.
func Parameter(name, value string) string {
	return Manifest("SSMParameter", name, fmt.Sprintf("properties: {type: String, value: %q}", value))
}

// Data is the manifest of a ConfigMap or a Secret.
func Data(kind, name, data string) string {
	if kind == "Secret" {
		return document(kind, name, "stringData", data)
	}
	return document(kind, name, "data", data)
}

func document(kind, name, field, content string) string {
	object := Object("", kind, name)
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s: {%s}\n",
		object.GetAPIVersion(), object.GetKind(), name, field, content)
}

// WithFinalizer gives a manifest Cairn's finalizer, as a backup has it.
func WithFinalizer(manifest string) string {
	return strings.ReplaceAll(manifest, "\nmetadata: {", "\nmetadata: {finalizers: ["+v1alpha1.Finalizer+"], ")
}

// Redrive is the property that gives a queue a dead-letter queue.
func Redrive(arn string) string {
	return fmt.Sprintf("redrivePolicy: {deadLetterTargetArn: %q, maxReceiveCount: 5}", arn)
}

// QueueTemplate is a CloudFormation template of one queue, with the output Arn.
func QueueTemplate(parameters, properties string) string {
	return "Parameters: {" + parameters + "}\n" +
		"Resources: {Queue: {Type: 'AWS::SQS::Queue', Properties: {" + properties + "}}}\n" +
		"Outputs: {Arn: {Value: !GetAtt Queue.Arn}}\n"
}

// JSON returns a value as text.
func JSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

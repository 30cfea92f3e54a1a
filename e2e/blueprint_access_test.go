package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	serviceSample = "../config/samples/blueprints/service.yaml"
	serviceKind   = "Service." + v1alpha1.BlueprintGroup
	// serviceAccountSpec stands in for the sample's Account.
	serviceAccountSpec = "permissionsBoundary: " + harness.Boundary + "\nworkloadIdentity: {podIdentity: {clusterName: prod}}\n" +
		"values: {eksCluster: prod, vpc: vpc-0123456789abcdef0, subnets: 'subnet-0123456789abcdef0,subnet-0123456789abcdef1', " +
		"podSecurityGroup: sg-0123456789abcdef0}"
)

// serviceDocuments returns the sample's Blueprint, Account and instance.
func serviceDocuments(t *testing.T) []string {
	sample, err := os.ReadFile(serviceSample)
	require.NoError(t, err)
	return strings.Split(string(sample), "\n---\n")
}

func blueprintService(t *testing.T, e *harness.Env) {
	documents := serviceDocuments(t)
	e.Apply(documents[0])
	e.WaitReady("Blueprint", "service")
	e.WaitServed(serviceKind)
	instance := strings.Replace(documents[2], "account: services", "sharedWith: ['*']", 1)
	for field, refusal := range map[string]string{
		"properties: {namespace: other}": `unknown field "spec.properties.namespace"`,
		"overrides: {Namespace: other}":  `unknown field "spec.overrides"`,
	} {
		require.ErrorContains(t, e.TryApply(instance+"  "+field+"\n"), refusal)
	}

	// An application's chart has Kubernetes' own Service under the same name.
	manifests := instance + "---\n{apiVersion: v1, kind: Service, metadata: {name: checkout}, spec: {ports: [{port: 80}]}}\n"
	release := e.Hold("Service", "checkout")
	e.Apply(manifests)
	e.WaitOperation(serviceKind, "checkout")
	assert.False(t, e.Exists("ServiceAccount", "checkout"), "pods could start before their role")
	release()
	outputs := e.WaitReady(serviceKind, "checkout").Status.Outputs
	assert.Equal(t, "Service/checkout", e.ServiceAccount("checkout").Annotations[v1alpha1.AnnotationOwner])
	assert.Contains(t, e.Property("AWS::IAM::Role", outputs["roleArn"], "AssumeRolePolicyDocument"), e.Namespace)
	assert.Equal(t, harness.Boundary, e.Property("AWS::IAM::Role", outputs["roleArn"], "PermissionsBoundary"))
	environment := e.ConfigMap("checkout-aws")
	for _, key := range []string{"BUCKET_NAME", "QUEUE_URL", "AWS_REGION"} {
		assert.NotEmpty(t, environment[key], key)
	}
	assert.NotContains(t, harness.JSON(t, environment), "CAIRN")
	assert.Regexp(t, `^postgresql://app:.+@`+outputs["databaseHost"]+`:5432/app\?sslmode=require$`, e.Secret("checkout-aws")["DATABASE_URL"])
	assert.Contains(t, e.Kubectl("get", "service.blueprints.cairn.dev/checkout"), "Available")
	file := filepath.Join(t.TempDir(), "checkout.yaml")
	require.NoError(t, os.WriteFile(file, []byte(manifests), 0o600))
	for words, command := range map[string][]string{"Available": {"status", "service/checkout"}, "1 unchanged": {"plan", "-f", file}} {
		output, err := e.Cairn(append(command, "-n", e.Namespace)...)
		require.NoError(t, err)
		assert.Contains(t, output, words)
	}

	other := e.NewNamespace()
	arn := other.CreateReady("IAMRole", "reports", "assumedBy: {serviceAccount: reports}, "+
		"grants: [{kind: Service, namespace: "+e.Namespace+", name: checkout, access: read}]").Status.Outputs["arn"]
	rights := func() string { return e.Property("AWS::IAM::Role", arn, "Policies") }
	assert.Contains(t, rights(), environment["BUCKET_NAME"]+"/*")
	assert.NotContains(t, rights(), "s3:PutObject")
	assert.NotContains(t, rights(), "sqs:")

	// The role follows its instance, and not the Blueprint.
	e.Patch(serviceKind, "checkout", "spec: {suspend: true}")
	e.WaitReason(serviceKind, "checkout", v1alpha1.ReasonSuspended)
	e.Patch("Blueprint", "service", "spec: {access: {read: [{resource: Database}]}}")
	e.WaitMessage("Blueprint", "service", "0 of 1")
	other.LookAgain("IAMRole", "reports")
	assert.Len(t, other.Writes("IAMRole", "reports"), 1)
	e.Patch(serviceKind, "checkout", "spec: {suspend: false}")
	e.Eventually("the role to get the secret", func() bool { return strings.Contains(rights(), outputs["databaseSecretArn"]) })
	assert.NotContains(t, rights(), "s3:")

	e.Patch("Blueprint", "service", "spec: {access: null}")
	other.WaitCondition("IAMRole", "reports", v1alpha1.ConditionWarnings, metav1.ConditionTrue, "read reaches nothing")
	e.Eventually("the role to lose it", func() bool { return !strings.Contains(rights(), "secretsmanager:") })
	other.WaitReady("IAMRole", "reports")
	e.Create("IAMRole", "late", "assumedBy: {serviceAccount: late}, grants: [{kind: Service, name: checkout, access: read}]")
	e.WaitReason("IAMRole", "late", v1alpha1.ReasonInvalidSpec, "lists nothing for read")
	e.Remove("IAMRole", "late")

	e.Patch(serviceKind, "checkout", "spec: {deletionPolicy: Delete}")
	e.WaitReady(serviceKind, "checkout")
	e.Delete(serviceKind, "checkout")
	e.WaitReason(serviceKind, "checkout", v1alpha1.ReasonInUse)
	other.Remove("IAMRole", "reports")
	e.WaitGone(serviceKind, "checkout")
	e.WaitGone("ServiceAccount", "checkout")
	e.WaitExists("checkout", &corev1.Service{})
}

func blueprintConditionalKey(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Sealed", `
Parameters:
  OwnKey: {Type: String, Default: "false", AllowedValues: ["true", "false"]}
Conditions:
  HasKey: !Equals [!Ref OwnKey, "true"]
Resources:
  Key: {Type: AWS::KMS::Key, Condition: HasKey}
  Queue: {Type: AWS::SQS::Queue, Properties: {KmsMasterKeyId: !If [HasKey, !GetAtt Key.Arn, !Ref AWS::NoValue]}}
Outputs:
  KeyArn: {Condition: HasKey, Value: !GetAtt Key.Arn}
`, "access: {read: [{resource: Queue}]}")
	for key, value := range e.CreateReady("Sealed", "jobs", "").Status.Outputs {
		assert.NotEmpty(t, value, key)
	}
	role := e.CreateReady("IAMRole", "worker", "assumedBy: {serviceAccount: worker}, grants: [{kind: Sealed, name: jobs, access: read}]")
	rights := func() string { return e.Property("AWS::IAM::Role", role.Status.Outputs["arn"], "Policies") }
	assert.NotContains(t, rights(), "kms:")

	e.Patch("Sealed", "jobs", "spec: {properties: {ownKey: true}}")
	key := e.WaitReady("Sealed", "jobs").Status.Outputs["keyArn"]
	require.NotEmpty(t, key)
	e.Eventually("the role to get the key", func() bool { return strings.Contains(rights(), `"`+key+`"`) })
}

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// observedSamples need resources that exist already, so they have a test of their own.
const observedSamples = "../config/samples/observe"

const (
	observeBalancer = "ElasticLoadBalancingV2LoadBalancer"
	observeKinds    = "EC2VPC,EC2Subnet,EC2SecurityGroup,EC2VPCEndpointService,EC2VPCEndpointServicePermissions,KMSKey," +
		"RDSDBInstance,RDSDBSubnetGroup,SQSQueue," + observeBalancer
)

func observeMakeElsewhere(t *testing.T, e *harness.Env, awsType string, properties map[string]any, tags ...string) cfntest.Resource {
	var list []any
	for i := 0; i < len(tags); i += 2 {
		list = append(list, map[string]any{"Key": tags[i], "Value": tags[i+1]})
	}
	properties["Tags"] = list
	resource, err := e.Cloud.Sim.AddResource(cfntest.Place{}, awsType, properties)
	require.NoError(t, err)
	return resource
}

func observeSample(t *testing.T, name string) string {
	text, err := os.ReadFile(observedSamples + "/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestObserve(t *testing.T) {
	e := harness.New(t, harness.Options{
		Operator: harness.OperatorOptions{Kinds: observeKinds, NoPeriodicChecks: true},
		Account:  fmt.Sprintf("allow: {observe: [EC2VPC, EC2Subnet, KMSKey, SQSQueue, %s], observeStacks: [network-*]}", observeBalancer),
	})
	e.Run(t, "a database in a network and under a key that Cairn does not own", observeDatabase)
	e.Run(t, "a Service's load balancer for PrivateLink", observeLoadBalancer)
	e.Run(t, "a stack made elsewhere", observeStack)
	e.Run(t, "another namespace's queue", observeAcrossNamespaces)
	e.Run(t, "many objects and one VPC", observeSharesReads)
	assert.Empty(t, e.Operator.LoggedErrors())
}

func observeDatabase(t *testing.T, e *harness.Env) {
	vpc := observeMakeElsewhere(t, e, "AWS::EC2::VPC", map[string]any{"CidrBlock": "10.1.0.0/16"}, "Name", "main")
	a := observeMakeElsewhere(t, e, "AWS::EC2::Subnet", map[string]any{"VpcId": vpc.ID}, "Name", "main-private-a")
	b := observeMakeElsewhere(t, e, "AWS::EC2::Subnet", map[string]any{"VpcId": vpc.ID}, "Name", "main-private-b")
	key := observeMakeElsewhere(t, e, "AWS::KMS::Key", map[string]any{}, "team", "security")
	e.Apply(strings.ReplaceAll(observeSample(t, "database.yaml"), "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0", key.ID))

	assert.Equal(t, key.ARN, e.Live("RDSDBInstance", "billing").Properties["KmsKeyId"])
	assert.Equal(t, []any{a.ID, b.ID}, e.Live("RDSDBSubnetGroup", "billing").Properties["SubnetIds"])
	assert.Equal(t, vpc.ID, e.Live("EC2SecurityGroup", "billing").Properties["VpcId"])
	assert.Equal(t, "10.1.0.0/16", e.ConfigMap("main-ec2vpc")["CIDR_BLOCK"])
	assert.NotEmpty(t, e.Secret("billing")["URL"])

	tree, err := e.Cairn("status", "-n", e.Namespace)
	require.NoError(t, err, tree)
	assert.Contains(t, tree, "KMSKey/company (observed)")

	e.Remove("KMSKey", "company")
	e.WaitGone("ConfigMap", "company-kmskey")
	e.WaitReason("RDSDBInstance", "billing", v1alpha1.ReasonWaitingForReference, "KMSKey/company")
	assert.Equal(t, key, e.Resource(key.Type, key.ID))
	assert.Empty(t, e.Writes("KMSKey", "company"))
}

func observeLoadBalancer(t *testing.T, e *harness.Env) {
	e.Apply(observeSample(t, "load-balancer.yaml"))
	e.WaitReason(observeBalancer, "payments", v1alpha1.ReasonWaitingForResource, "these tags")
	balancer := observeMakeElsewhere(t, e, "AWS::ElasticLoadBalancingV2::LoadBalancer", map[string]any{"Type": "network"},
		"elbv2.k8s.aws/cluster", "prod", "service.k8s.aws/stack", e.Namespace+"/payments")
	assert.Equal(t, []any{balancer.ARN}, e.Live("EC2VPCEndpointService", "payments").Properties["NetworkLoadBalancerArns"])
	e.WaitReady("EC2VPCEndpointServicePermissions", "payments")

	e.Patch(observeBalancer, "payments", "spec: {outputs: {service: {name: payments-nlb}}}")
	e.WaitReady(observeBalancer, "payments")
	assert.True(t, e.Exists("Service", "payments-nlb"))
}

func observeStack(t *testing.T, e *harness.Env) {
	e.CreateStack("network-shared", cfntest.Stack{Template: `{"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}},
		"Outputs": {"VpcId": {"Value": "vpc-1"}}}`})
	e.Apply(harness.Manifest("Stack", "network", "observe: {stack: network-shared}"))
	assert.Equal(t, "vpc-1", e.WaitReady("Stack", "network").Status.Outputs["vpcId"])
	e.Create("Stack", "billing", "observe: {stack: billing}")
	e.WaitReason("Stack", "billing", v1alpha1.ReasonNotAllowed, "spec.allow.observeStacks")
	assert.ErrorContains(t, e.TryApply(harness.Manifest("Stack", "network", "template: 'Resources: {}'")), "cannot be added or removed")
}

func observeAcrossNamespaces(t *testing.T, e *harness.Env) {
	made := e.CreateReady("SQSQueue", "orders", "")
	spec := fmt.Sprintf("observe: {identifier: {queueUrl: %q}}", made.Status.Outputs["id"])
	assert.ErrorContains(t, e.TryApply(harness.Queue("orders", spec)), "cannot be added or removed")

	other := e.NewNamespace()
	other.Create("SQSQueue", "theirs", spec)
	assert.Empty(t, other.WaitReason("SQSQueue", "theirs", v1alpha1.ReasonNotAllowed, "sharedWith").Status.Outputs)
	e.Patch("SQSQueue", "orders", fmt.Sprintf("spec: {sharedWith: [%s]}", other.Namespace))
	assert.Equal(t, made.Status.Outputs, other.WaitReady("SQSQueue", "theirs").Status.Outputs)

	third := e.NewNamespace()
	other.Patch("SQSQueue", "theirs", "spec: {sharedWith: ['*']}")
	third.Create("SQSQueue", "user", fmt.Sprintf("dependsOn: [{namespace: %s, kind: SQSQueue, name: theirs}]", other.Namespace))
	third.WaitReason("SQSQueue", "user", v1alpha1.ReasonNotAllowed, "observes what another namespace made")
	e.Patch("SQSQueue", "orders", fmt.Sprintf("spec: {sharedWith: [%s, %s]}", other.Namespace, third.Namespace))
	third.WaitReady("SQSQueue", "user")
}

func observeSharesReads(t *testing.T, e *harness.Env) {
	const objects = 30
	vpc := observeMakeElsewhere(t, e, "AWS::EC2::VPC", map[string]any{"CidrBlock": "10.2.0.0/16"}, "Name", "shared")
	reads := func() int {
		return len(e.Calls(func(c cfntest.Call) bool { return c.Action == "GetResource" && c.Type == vpc.Type }))
	}
	before := reads()
	var manifests []string
	for i := range objects {
		manifests = append(manifests, harness.Manifest("EC2VPC", fmt.Sprint("vpc-", i), "observe: {identifier: {vpcId: "+vpc.ID+"}}"))
	}
	e.Apply(strings.Join(manifests, "\n---\n"))
	for i := range objects {
		assert.Equal(t, vpc.ID, e.WaitReady("EC2VPC", fmt.Sprint("vpc-", i)).Status.Outputs["id"])
	}
	assert.Equal(t, 1, reads()-before)

	require.NoError(t, e.Cloud.Sim.DeleteResource(vpc.Type, vpc.ID))
	e.LookAgain("EC2VPC", "vpc-0")
	assert.Equal(t, vpc.ID, e.WaitReason("EC2VPC", "vpc-1", v1alpha1.ReasonWaitingForResource).Status.Outputs["id"])
}

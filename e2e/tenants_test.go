package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const (
	tenantOtherBoundary = "arn:aws:iam::aws:policy/AdministratorAccess"
	tenantRoleTemplate  = `{Resources: {Role: {Type: "AWS::IAM::Role", Properties: {%s AssumeRolePolicyDocument: {Statement: [
  {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]}}}}, Outputs: {Arn: {Value: !GetAtt Role.Arn}}}`
	tenantQueueTemplate = `{Resources: {Queue: {Type: "AWS::SQS::Queue"}}, Outputs: {Url: {Value: !Ref Queue}}}`
)

func TestTenants(t *testing.T) {
	e := harness.New(t, harness.Options{
		NoAccount: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic,IAMRole,IAMUser,CloudFormationStack"},
	})
	const prefixes = "secretPrefixes: [\"/teams/{namespace}\"]"

	e.RunTeam(t, "what is not allowed writes nothing and reveals nothing", "allow: {"+prefixes+"}", tenantIsRefused)
	e.RunTeam(t, "withdrawing permission deletes nothing",
		harness.IAMAccount+"allowedRegions: [us-west-2]\nallow: {stacks: true, adopt: true, "+prefixes+"}", tenantLosesPermission)
	e.RunTeam(t, "the boundary is forced on every way to a role", harness.IAMAccount+"allow: {stacks: true}", tenantGetsBoundary)
}

func tenantIsRefused(t *testing.T, e *harness.Env) {
	sim, dev := e.Cloud.Sim, e.AsTenant(harness.RoleEdit, harness.RoleEditIAM)
	other := e.NewTeam("")
	other.PatchAccount("spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + other.Namespace + "}}}")
	other.WaitReady("Account", other.Account)
	other.CreateReady("SQSQueue", "real", "sharedWith: [someone-else]")
	sim.SetParameter(cfntest.Place{}, "/teams/"+e.Namespace+"-not/real", "theirs", false)
	sim.SetSecret(cfntest.Place{}, "theirs/real", "theirs")
	_, err := sim.AddResource(cfntest.Place{}, "AWS::SNS::Topic", map[string]any{"TopicName": "real"})
	require.NoError(t, err)

	// Each is tried on something that exists and on something that does not.
	for name, attempt := range map[string]struct{ spec, advice string }{
		"reference": {"properties: {displayName: $(" + other.Namespace + "/SQSQueue/TARGET/queueName)}", "sharedWith"},
		"planned":   {"properties: {displayName: $(" + other.Namespace + "/SQSQueue/TARGET/plannedArn)}", "sharedWith"},
		"order":     {"dependsOn: [{kind: SQSQueue, name: TARGET, namespace: " + other.Namespace + "}]", "sharedWith"},
		"parameter": {"properties: {displayName: \"$(ssm:/teams/" + e.Namespace + "-not/TARGET)\"}", "secretPrefixes"},
		"secret":    {"outputs: {secret: {data: {LOOT: \"$(secretsmanager:theirs/TARGET)\"}}}", "secretPrefixes"},
		"import":    {"adopt: {identifier: {topicArn: \"arn:aws:sns:eu-west-1:123456789012:TARGET\"}}", "allow.adopt"},
	} {
		var messages []string
		for _, target := range []string{"real", "imagined"} {
			dev.Create("SNSTopic", name+"-"+target, strings.ReplaceAll(attempt.spec, "TARGET", target))
			refused := dev.WaitReason("SNSTopic", name+"-"+target, v1alpha1.ReasonNotAllowed)
			messages = append(messages, strings.ReplaceAll(harness.Message(refused), target, "TARGET"))
		}
		assert.Contains(t, messages[0], attempt.advice, name)
		assert.Equal(t, messages[0], messages[1], name)
	}
	for name, attempt := range map[string]struct{ kind, spec, advice string }{
		"account":  {"SQSQueue", "account: " + other.Account, "may not use the Account"},
		"role":     {"IAMRole", "assumedBy: {services: [lambda.amazonaws.com]}", "permissionsBoundary"},
		"user":     {"IAMUser", "", "permissionsBoundary"},
		"takeover": {"SQSQueue", "adopt: {stack: cairn-old-stack}", "allow.adopt"},
		"raw":      {"Stack", fmt.Sprintf("template: %q", tenantQueueTemplate), "allow.stacks"},
		"nested":   {"CloudFormationStack", "properties: {templateURL: \"https://templates.example/t.json\"}", "allow.stacks"},
	} {
		dev.Create(attempt.kind, name, attempt.spec)
		assert.Contains(t, harness.Message(dev.WaitReason(attempt.kind, name, v1alpha1.ReasonNotAllowed)), attempt.advice, name)
	}
	assert.Nil(t, dev.Get("SQSQueue", "account").Status.Stack, "not even the other team's AWS account is shown")
	assert.Empty(t, e.NamespaceWrites())

	_, err = dev.User.Resource(t.Context(), other.Namespace, "SQSQueue", "real")
	assert.True(t, apierrors.IsForbidden(err), err)
	other.Patch("SQSQueue", "real", "spec: {sharedWith: [test-*]}")
	dev.WaitReady("SNSTopic", "reference-real")
	dev.Remove("SQSQueue", "account")
}

func tenantLosesPermission(t *testing.T, e *harness.Env) {
	dev, platform := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM), e.NewTeam("")
	e.Cloud.Sim.SetParameter(cfntest.Place{}, "/teams/"+e.Namespace+"/token", "ours", true)
	platform.Create("SQSQueue", "shared", "sharedWith: ["+e.Namespace+"]")
	objects := []struct{ kind, name, spec string }{
		{"SNSTopic", "refers", "properties: {displayName: $(" + platform.Namespace + "/SQSQueue/shared/region)}"},
		{"SNSTopic", "reads", "outputs: {secret: {data: {TOKEN: \"$(ssm-secure:/teams/" + e.Namespace + "/token)\"}}}"},
		{"SQSQueue", "west", "region: us-west-2"},
		{"IAMRole", "worker", "assumedBy: {serviceAccount: worker}"},
		{"Stack", "raw", fmt.Sprintf("template: %q", tenantQueueTemplate)},
	}
	for _, o := range objects {
		dev.Create(o.kind, o.name, o.spec)
	}
	for _, o := range objects {
		dev.WaitReady(o.kind, o.name)
	}
	writes := len(e.NamespaceWrites())
	allIntact := func() {
		for _, o := range objects {
			assert.Equal(t, "CREATE_COMPLETE", e.Stack(dev.Get(o.kind, o.name)).Status, o.name)
			assert.True(t, dev.Exists("ConfigMap", o.name+"-"+strings.ToLower(o.kind)), o.name)
		}
		assert.True(t, dev.Exists("Secret", "reads-snstopic"))
		assert.True(t, dev.Exists("ServiceAccount", "worker"))
		assert.Len(t, e.NamespaceWrites(), writes)
	}

	platform.Patch("SQSQueue", "shared", "spec: {sharedWith: null}")
	e.PatchAccount("spec: {allow: null, allowedRegions: null, permissionsBoundary: null, workloadIdentity: null}")
	for _, o := range objects {
		dev.WaitReason(o.kind, o.name, v1alpha1.ReasonNotAllowed)
	}
	allIntact()

	e.PatchAccount("spec: {namespaceSelector: {matchLabels: {welcome: here}}}")
	for _, o := range objects {
		dev.WaitMessage(o.kind, o.name, "may not use the Account")
	}
	dev.Delete("SNSTopic", "refers")
	dev.WaitMessage("SNSTopic", "refers", "set spec.deletionPolicy to Retain")
	allIntact()

	e.PatchNamespace("metadata: {labels: {welcome: here}}")
	dev.WaitGone("SNSTopic", "refers")
}

func tenantGetsBoundary(t *testing.T, e *harness.Env) {
	dev := e.AsTenant(harness.RoleEdit, harness.RoleEditIAM)
	const trust = "assumedBy: {services: [lambda.amazonaws.com]}"
	plain, loose := fmt.Sprintf(tenantRoleTemplate, ""), fmt.Sprintf(tenantRoleTemplate, `PermissionsBoundary: "`+tenantOtherBoundary+`",`)
	for kind, template := range map[string]string{"PlainRole": plain, "LooseRole": loose} {
		e.ServeBlueprint(kind, template, "")
		e.Create(kind, strings.ToLower(kind), "")
	}
	dev.Create("IAMRole", "plain", trust)
	dev.Create("IAMUser", "plain", "")
	dev.Create("Stack", "plain", fmt.Sprintf("template: %q", plain))
	dev.Create("IAMRole", "loose-property", trust+", properties: {permissionsBoundary: \""+tenantOtherBoundary+"\"}")
	dev.Create("IAMRole", "loose-override", trust+", overrides: {PermissionsBoundary: \""+tenantOtherBoundary+"\"}")
	dev.Create("IAMRole", "loose-path", trust+", overrides: {Path: /}")
	dev.Create("Stack", "loose", fmt.Sprintf("template: %q", loose))

	viewer := e.AsTenant(harness.RoleView)
	for _, o := range [][3]string{
		{"IAMRole", "plain", "Role"}, {"IAMUser", "plain", "User"}, {"Stack", "plain", "Role"}, {"PlainRole", "plainrole", "Role"},
	} {
		arn := viewer.WaitReady(o[0], o[1]).Status.Outputs["arn"]
		assert.Equal(t, arn, viewer.ConfigMap(o[1] + "-" + strings.ToLower(o[0]))["ARN"], "a developer can read the ARN")
		assert.Subset(t, e.Resource("AWS::IAM::"+o[2], arn).Properties,
			map[string]any{"PermissionsBoundary": harness.Boundary, "Path": "/cairn/"}, o[0])
	}
	for _, o := range [][2]string{
		{"IAMRole", "loose-property"}, {"IAMRole", "loose-override"}, {"Stack", "loose"}, {"LooseRole", "looserole"},
	} {
		assert.Contains(t, harness.Message(dev.WaitReason(o[0], o[1], v1alpha1.ReasonNotAllowed)), harness.Boundary)
	}
	assert.Contains(t, harness.Message(dev.WaitReason("IAMRole", "loose-path", v1alpha1.ReasonNotAllowed)), "rolePath")
	for _, write := range e.NamespaceWrites() {
		assert.NotContains(t, write.Stack, "-loose")
	}

	dev.Patch("IAMRole", "plain", "spec: {overrides: {PermissionsBoundary: null}, properties: {description: changed}}")
	role := dev.WaitReady("IAMRole", "plain")
	assert.Equal(t, harness.Boundary, e.Property("AWS::IAM::Role", role.Status.Outputs["arn"], "PermissionsBoundary"))
}

func TestOperatorWithRolesServesOnlyItsNamespaces(t *testing.T) {
	e := harness.New(t, harness.Options{Namespaced: true, Account: harness.IAMAccount,
		Operator: harness.OperatorOptions{Kinds: "SQSQueue,IAMRole", Namespaces: []string{"second"}}})
	outside, second := e.NewNamespace(), e.In("second")
	outside.Create("SQSQueue", "orders", "sharedWith: ['*']")
	second.Create("SQSQueue", "orders", "sharedWith: ['*'], account: "+e.Account)
	e.Create("IAMRole", "worker",
		"assumedBy: {serviceAccount: worker}, grants: [{kind: SQSQueue, name: orders, namespace: second, access: read}]")
	e.Create("IAMRole", "nosy",
		"assumedBy: {serviceAccount: nosy}, grants: [{kind: SQSQueue, name: orders, namespace: "+outside.Namespace+", access: read}]")
	e.ServeBlueprint("JobQueue", tenantQueueTemplate, "")
	e.Create("JobQueue", "jobs", "")

	assert.Equal(t, e.WaitReady("IAMRole", "worker").Status.Outputs["arn"], e.ConfigMap("worker-iamrole")["ARN"])
	e.WaitReady("JobQueue", "jobs")
	e.WaitReason("IAMRole", "nosy", v1alpha1.ReasonNotAllowed)
	e.Remove("IAMRole", "worker")
	e.WaitGone("ServiceAccount", "worker")

	ignored := outside.Get("SQSQueue", "orders")
	assert.Empty(t, ignored.Status.Conditions)
	assert.Empty(t, ignored.Finalizers)
	err := e.Operator.Options.User.Client.List(t.Context(), &corev1.SecretList{}, client.InNamespace(outside.Namespace))
	assert.True(t, apierrors.IsForbidden(err))
	assert.NotContains(t, e.Operator.Logs(), "forbidden")
}

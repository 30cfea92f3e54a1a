package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// admissionCase is a spec and a part of the message that refuses it, or "" if it is admitted.
type admissionCase struct{ kind, spec, refusal string }

func (c admissionCase) try(t *testing.T, e *harness.Env) error {
	object := harness.Object(e.Namespace, c.kind, "candidate")
	var spec map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(c.spec), &spec), c.spec)
	if spec != nil {
		object.Object["spec"] = spec
	}
	return e.User.Client.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
}

// checkPolicy installs a sample for the rest of the test. The first case must be one that it refuses.
func checkPolicy(t *testing.T, e *harness.Env, name string, cases []admissionCase) {
	policy, err := os.ReadFile("../config/policies/" + name + ".yaml")
	require.NoError(t, err)
	_, err = e.Cluster.Admin.Apply(t.Context(), string(policy))
	require.NoError(t, err)
	e.Eventually("the policy to take effect", func() bool { return cases[0].try(t, e) != nil })
	for _, c := range cases {
		assertAdmission(t, c.try(t, e), c.refusal, c.spec)
	}
}

func assertAdmission(t *testing.T, err error, refusal, input string) {
	t.Helper()
	if refusal == "" {
		assert.NoError(t, err, input)
	} else {
		assert.ErrorContains(t, err, refusal, input)
	}
}

// The policies bind the whole cluster, so they get one of their own.
func TestAdmissionPolicies(t *testing.T) {
	e := harness.NewCluster(t)
	e.InstallCRDs("S3Bucket", "S3BucketPolicy", "SQSQueue", "IAMRole", "IAMManagedPolicy")
	t.Run("wildcards are refused", func(t *testing.T) { testNoWildcards(t, e.For(t)) })
	t.Run("public buckets are refused", func(t *testing.T) { testNoPublicBuckets(t, e.For(t)) })
	t.Run("only approvers approve", func(t *testing.T) { testApprovers(t, e.For(t)) })
}

func testNoWildcards(t *testing.T, e *harness.Env) {
	const action, resource, principal, form = "name each Action", "give each Resource", "name each Principal", "as YAML"
	const bucket = `Resource: "arn:aws:s3:::logs/*"`
	documents := []struct{ document, refusal string }{
		{`{Statement: [{Effect: Allow, Action: "*", ` + bucket + `}]}`, action},
		{`{Statement: [{Effect: Allow, Action: ["s3:GetObject", "s3:*"], ` + bucket + `}]}`, action},
		{`{Statement: [{Effect: Allow, NotAction: "iam:PassRole", ` + bucket + `}]}`, action},
		{`{Statement: [{Effect: "$(ConfigMap/c/effect)", Action: "*", ` + bucket + `}]}`, action},
		{`{Statement: [{Effect: Allow, Action: "s3:$(ConfigMap/c/action)", ` + bucket + `}]}`, action},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}`, resource},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: ["$(ConfigMap/c/arn)"]}]}`, resource},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", NotResource: "arn:aws:s3:::logs"}]}`, resource},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", Principal: "*"}]}`, principal},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", Principal: {AWS: ["*"]}}]}`, principal},
		{`{Statement: [{Effect: Allow, Action: "s3:GetObject", Principal: {AWS: "$(Secret/s/arn)"}}]}`, principal},
		{`{Statement: {Effect: Allow, Action: "*", Resource: "*"}}`, form},
		{`'{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}'`, form},
		{`{Statement: [{Effect: Deny, Action: "*", Resource: "*", Principal: "*"}]}`, ""},
		{`{Statement: [{Effect: Allow, Action: ["s3:Get*"], Resource: ["$(S3Bucket/assets/arn)/*", "arn:aws:s3:::logs"]}]}`, ""},
		{`{Statement: [{Effect: Allow, Action: "sts:AssumeRole", ` +
			`Principal: {AWS: ["$(IAMRole/r/arn)", "$(aws:accountId)"], Service: s3.amazonaws.com}}]}`, ""},
	}
	places := []struct{ kind, spec string }{
		{"IAMManagedPolicy", `properties: {policyDocument: %s}`},
		{"IAMManagedPolicy", `overrides: {PolicyDocument: %s}`},
		{"IAMRole", `properties: {assumeRolePolicyDocument: %s}`},
		{"IAMRole", `overrides: {AssumeRolePolicyDocument: %s}`},
		{"IAMRole", `properties: {policies: [{policyName: p, policyDocument: %s}]}`},
		{"IAMRole", `overrides: {Policies: [{PolicyName: p, PolicyDocument: %s}]}`},
		{"S3BucketPolicy", `properties: {bucket: b, policyDocument: %s}`},
	}
	var cases []admissionCase
	for _, place := range places {
		for _, d := range documents {
			cases = append(cases, admissionCase{place.kind, fmt.Sprintf(place.spec, d.document), d.refusal})
		}
	}
	checkPolicy(t, e, "no-wildcards", append(cases, []admissionCase{
		{"IAMRole", `properties: {managedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"]}`, "use grants"},
		{"IAMRole", `overrides: {ManagedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3FullAccess"]}`, "use grants"},
		{"IAMRole", `properties: {managedPolicyArns: ["$(IAMManagedPolicy/p/arn)"]}`, ""},
		{"IAMRole", `{assumedBy: {serviceAccount: worker}, grants: [{kind: SQSQueue, name: q, access: read}]}`, ""},
		{"SQSQueue", ``, ""},
	}...))
}

func testNoPublicBuckets(t *testing.T, e *harness.Env) {
	const blocked = `properties: {publicAccessBlockConfiguration:
  {blockPublicAcls: true, blockPublicPolicy: true, ignorePublicAcls: true, restrictPublicBuckets: true}}`
	e.Apply(`{apiVersion: s3.cairn.dev/v1alpha1, kind: S3Bucket, metadata: {name: older}, spec: {properties: {accessControl: PublicRead}}}`)

	checkPolicy(t, e, "no-public-buckets", []admissionCase{
		{"S3Bucket", `properties: {accessControl: PublicRead}`, "accessControl must be"},
		{"S3Bucket", `properties: {accessControl: $(ConfigMap/c/acl)}`, "accessControl must be"},
		{"S3Bucket", `overrides: {AccessControl: PublicRead}`, "accessControl must be"},
		{"S3Bucket", `properties: {publicAccessBlockConfiguration: {blockPublicAcls: true}}`, "all four"},
		{"S3Bucket", strings.Replace(blocked, "true", "false", 1), "all four"},
		{"S3Bucket", blocked + "\noverrides: {PublicAccessBlockConfiguration: {BlockPublicPolicy: false}}", "not in spec.overrides"},
		{"S3Bucket", blocked, ""},
		{"S3Bucket", `properties: {accessControl: Private}`, ""},
		{"S3Bucket", ``, ""},
	})

	e.Patch("S3Bucket", "older", `spec: {deletionPolicy: Retain}`)
	_, err := e.User.Kubectl(t.Context(), "-n", e.Namespace, "patch", "s3bucket",
		"older", "--type=merge", `-p={"spec":{"overrides":{"BucketName":"b"}}}`)
	assert.ErrorContains(t, err, "accessControl must be")
}

func testApprovers(t *testing.T, e *harness.Env) {
	const approve, weaken = "may set the annotation", "may change spec.approval"
	developer := e.AsTenant(harness.RoleEdit)
	checkPolicy(t, developer, "approvers", []admissionCase{
		{"SQSQueue", `approval: Never`, weaken},
		{"SQSQueue", `approval: OnReplace`, weaken},
		{"SQSQueue", `approval: Always`, ""},
		{"SQSQueue", ``, ""},
	})
	approver := e.AsTenant(harness.RoleEdit, "cairn-approver")

	for _, step := range []struct {
		who                       *harness.Env
		annotation, spec, refusal string
	}{
		{developer, `cairn.dev/approve: one`, ``, approve},
		{developer, ``, `approval: Always`, ""},
		{developer, `cairn.dev/approve: one`, `approval: Always`, approve},
		{developer, ``, `approval: OnReplace`, weaken},
		{developer, ``, ``, weaken},
		{approver, `cairn.dev/approve: one`, `approval: Never`, ""},
		{developer, `cairn.dev/approve: one`, `approval: Never, suspend: true`, ""},
		{developer, `cairn.dev/approve: two`, `approval: Never`, approve},
		{developer, ``, `approval: OnReplace`, ""},
	} {
		manifest := fmt.Sprintf("apiVersion: sqs.cairn.dev/v1alpha1\nkind: SQSQueue\n"+
			"metadata: {name: orders, annotations: {%s}}\nspec: {%s}", step.annotation, step.spec)
		assertAdmission(t, step.who.TryApply(manifest), step.refusal, manifest)
	}
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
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
	_, err := e.Cluster.Admin.Kubectl(t.Context(), "apply", "--filename=../config/policies/"+name+".yaml")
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
	e.InstallCRDs("S3Bucket", "S3BucketPolicy", "S3AccessPoint", "SQSQueue", "IAMRole", "IAMManagedPolicy", "KMSKey", "ECRRepository",
		"DynamoDBTable", "DynamoDBGlobalTable", "LambdaPermission", "EventsEventBusPolicy", "XRayResourcePolicy")
	t.Run("wildcards are refused", func(t *testing.T) { testNoWildcards(t, e.For(t)) })
	t.Run("public buckets are refused", func(t *testing.T) { testNoPublicBuckets(t, e.For(t)) })
	t.Run("the samples pass", func(t *testing.T) { testSamplesPassThePolicies(t, e.For(t)) })
}

const (
	wildAction, wildResource, wildPrincipal = "name each Action", "give each Resource", "name each Principal"
	unreadable, wideManagedPolicy           = "as YAML", "use grants"
)

func allowing(fields string) string { return `{Statement: [{Effect: Allow, ` + fields + `}]}` }

func testNoWildcards(t *testing.T, e *harness.Env) {
	var cases []admissionCase
	for _, group := range [][]admissionCase{policyPlaces(), policyDocuments(), keyPolicies(), managedPolicies()} {
		cases = append(cases, group...)
	}
	checkPolicy(t, e, "no-wildcards", append(cases, []admissionCase{
		{"LambdaPermission", `properties: {functionName: f, action: "lambda:InvokeFunction", principal: "*"}`, wildPrincipal},
		{"LambdaPermission", `properties: {functionName: f, action: "lambda:*", principal: s3.amazonaws.com}`, wildAction},
		{"LambdaPermission", `properties: {functionName: f, action: "lambda:InvokeFunction", principal: s3.amazonaws.com}`, ""},
		{"EventsEventBusPolicy", `properties: {statementId: s, statement: {Action: "events:PutEvents", Principal: "*"}}`, wildPrincipal},
		{"EventsEventBusPolicy", `{properties: {statementId: s, statement: {Effect: Deny}}, overrides: {Statement: {Effect: Allow}}}`,
			unreadable},
		{"IAMRole", `overrides: {policies: [{PolicyDocument: ` + allowing(`Action: "*"`) + `}]}`, "as AWS does"},
		{"IAMRole", `{assumedBy: {serviceAccount: worker}, grants: [{kind: SQSQueue, name: q, access: read}]}`, ""},
		{"SQSQueue", `properties: {redrivePolicy: {deadLetterTargetArn: $(ConfigMap/c/arn)}}`, ""},
		{"SQSQueue", ``, ""},
	}...))

	// IAM takes a policy of 10 KB, and S3 one of 20.
	statement := `{Effect: Allow, Principal: {AWS: ["$(IAMRole/r/arn)"]}, Action: ["s3:GetObject", "s3:PutObject"],
  Resource: ["arn:aws:s3:::logs/a/*", "arn:aws:s3:::logs/b/*"]},`
	largest := `properties: {bucket: b, policyDocument: {Statement: [` + strings.Repeat(statement, 40_000/len(statement)) + `]}}`
	assert.NoError(t, admissionCase{kind: "S3BucketPolicy", spec: largest}.try(t, e), "twice the largest policy is within CEL's budget")
}

// policyPlaces tries a wide and a narrow document wherever one can be.
func policyPlaces() (cases []admissionCase) {
	const table = harness.TableProperties
	const global = `{properties: {` + table + `, replicas: [{region: eu-west-1}]}, overrides: `
	for _, place := range []struct{ kind, spec string }{
		{"IAMManagedPolicy", `properties: {policyDocument: %s}`},
		{"IAMManagedPolicy", `overrides: {PolicyDocument: %s}`},
		{"IAMManagedPolicy", `overrides: {POLICYDOCUMENT: %s}`},
		{"IAMRole", `properties: {assumeRolePolicyDocument: %s}`},
		{"IAMRole", `overrides: {AssumeRolePolicyDocument: %s}`},
		{"IAMRole", `properties: {policies: [{policyName: p, policyDocument: %s}]}`},
		{"IAMRole", `overrides: {Policies: [{PolicyName: p, PolicyDocument: %s}]}`},
		{"S3BucketPolicy", `properties: {bucket: b, policyDocument: %s}`},
		{"S3AccessPoint", `properties: {bucket: b, policy: %s}`},
		{"KMSKey", `overrides: {KeyPolicy: %s}`},
		{"ECRRepository", `properties: {repositoryPolicyText: %s}`},
		{"DynamoDBTable", `properties: {` + table + `, resourcePolicy: {policyDocument: %s}}`},
		{"DynamoDBTable", `properties: {` + table + `, streamSpecification: {streamViewType: KEYS_ONLY, resourcePolicy: {policyDocument: %s}}}`},
		{"DynamoDBGlobalTable", `properties: {` + table + `, replicas: [{region: eu-west-1, resourcePolicy: {policyDocument: %s}}]}`},
		{"DynamoDBGlobalTable", global + `{Replicas: [{ReplicaStreamSpecification: {ResourcePolicy: {PolicyDocument: %s}}}]}}`},
	} {
		cases = append(cases,
			admissionCase{place.kind, fmt.Sprintf(place.spec, allowing(`Action: "*"`)), wildAction},
			admissionCase{place.kind, fmt.Sprintf(place.spec, `"$(ConfigMap/c/policy)"`), unreadable},
			admissionCase{place.kind, fmt.Sprintf(place.spec, allowing(`Action: "s3:GetObject"`)), ""})
	}
	const text = `properties: {policyName: p, policyDocument: '{"Statement": [{"Effect": "Allow", %s}]}'}`
	for fields, refusal := range map[string]string{
		`"Action": "xray:*"`:                                                  unreadable,
		`"Action": "xray:\u002a"`:                                             unreadable,
		`"NotAction": "xray:GetGroup"`:                                        unreadable,
		`"Not$(IAMRole/r/roleName)" : "xray:GetGroup"`:                        unreadable,
		`"Resource": "$(ssm:/shop/arn)"`:                                      unreadable,
		`"Action": "xray:GetGroup", "Principal": {"AWS": "$(IAMRole/r/arn)"}`: "",
	} {
		cases = append(cases, admissionCase{"XRayResourcePolicy", fmt.Sprintf(text, fields), refusal})
	}
	return cases
}

func policyDocuments() (cases []admissionCase) {
	add := func(refusal, format string, values ...string) {
		for _, value := range values {
			cases = append(cases, admissionCase{"IAMManagedPolicy", `properties: {policyDocument: ` + fmt.Sprintf(format, value) + `}`, refusal})
		}
	}
	action := allowing(`Action: ["s3:GetObject", %q], Resource: "arn:aws:s3:::logs/*"`)
	add(wildAction, action, "*", "*:*", "s3:*", "S3:*", "s3:**", "s3:?*", "s3:G*", "s3:*Object", "s*:GetObject", "s3:$(ConfigMap/c/action)")
	add("", action, "s3:Get*", "S3:listbucket", "s3:Get*Tagging")

	resource := allowing(`Action: "s3:GetObject", Resource: ["arn:aws:s3:::logs", %q]`)
	add(wildResource, resource, "*", "arn:*", "arn:aws:*:*:*:*", "arn:aws:s3:::*", "arn:aws:s3:::*/*", "arn:aws:s3:::?*",
		"arn:aws:sqs:*:*:*", "arn:aws:ssm:*:*:*", "arn:aws:secretsmanager:*:*:s*", "arn:aws:ssm:eu-west-1:123456789012:parameter/*",
		"arn:$(aws:partition):secretsmanager:$(aws:region):$(aws:accountId):secret:*", "arn:aws:logs:*:*:log-group:/*",
		"$(ConfigMap/c/arn)", "$(split:Secret/s/arn)", "$(ssm:/shop/arn)", "$(SSMParameter/p/value)", "arn:aws:s3:::$(SSMParameter/p/value)",
		"arn:aws:s3:::$(ConfigMap/c/bucketName)", "arn:aws:s3:::${aws:PrincipalTag/none, ''}*")
	add("", resource, "$(S3Bucket/assets/arn)/*", "$(platform/SNSTopic/news/topicArn)", "arn:aws:s3:::logs-*",
		"arn:aws:s3:::$(S3Bucket/assets/bucketName)/*", "arn:aws:sqs:*:$(aws:accountId):jobs-*", "arn:aws:iam::123456789012:root",
		"arn:$(aws:partition):secretsmanager:$(aws:region):$(aws:accountId):secret:$(cairn:namespace)/*",
		"arn:aws:logs:*:*:log-group:/aws/lambda/*", "arn:aws:iam::*:user/${aws:username}")

	principal := allowing(`Action: "sts:AssumeRole", Principal: %s`)
	add(wildPrincipal, principal, `"*"`, `{AWS: ["*"]}`, `{Federated: "*"}`, `{AWS: "arn:aws:iam::*:root"}`, `{AWS: "$(Secret/s/arn)"}`,
		`{AWS: "$(SSMParameter/p/value)"}`)
	add("", principal, `{AWS: ["$(IAMRole/r/arn)", "$(aws:accountId)", 123456789012], Service: s3.amazonaws.com}`)

	add(wildAction, allowing("%s"), `NotAction: "iam:PassRole"`, `action: "*"`, `Action: "kms:*", Principal: {AWS: "123456789012"}`)
	add(wildResource, allowing("%s"), `Action: "s3:GetObject", NotResource: "arn:aws:s3:::logs"`,
		`Action: ["cloudwatch:PutMetricData", "s3:GetObject"], Resource: "*"`,
		`Action: "s3:GetObject", Resource: "*", Condition: {Bool: {aws:SecureTransport: "true"}}`)
	add(wildPrincipal, allowing("%s"), `Action: "s3:GetObject", NotPrincipal: {AWS: "123456789012"}`)
	add("spelt so", allowing("%s"), `Action: "s3:GetObject", resource: "*"`)
	add(wildAction, "%s", `{Statement: [{Effect: "$(ConfigMap/c/effect)", Action: "*"}]}`, `{Statement: [{Effect: allow, Action: "*"}]}`)
	add(unreadable, "%s", `{Statement: {Effect: Allow, Action: "*"}}`, `{Statement: [], statement: [{Effect: Allow, Action: "*"}]}`,
		`{Statement: ["$(ConfigMap/c/statement)"]}`, `'{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}'`)
	add("", "%s", `{Statement: [{Effect: Deny, Action: "*", Resource: "*", Principal: "*"}]}`)
	return cases
}

func keyPolicies() (cases []admissionCase) {
	const root = `{AWS: "arn:$(aws:partition):iam::$(aws:accountId):root"}`
	for fields, refusal := range map[string]string{
		`Principal: ` + root + `, Action: "kms:*"`:                                           "",
		`Principal: {AWS: ["arn:aws:iam::123456789012:root"]}, Action: ["kms:*"]`:            "",
		`Principal: {Service: sns.amazonaws.com}, Action: ["kms:Decrypt", "kms:ReEncrypt*"]`: "",
		`Principal: {AWS: "$(IAMRole/r/arn)"}, Action: "kms:*"`:                              wildAction,
		`Principal: "*", Action: "kms:*"`:                                                    wildAction,
		`Principal: {AWS: "*"}, Action: "kms:Decrypt"`:                                       wildPrincipal,
	} {
		cases = append(cases, admissionCase{"KMSKey", `properties: {keyPolicy: ` + allowing(fields+`, Resource: "*"`) + `}`, refusal})
	}
	return cases
}

func managedPolicies() (cases []admissionCase) {
	for arn, refusal := range map[string]string{
		"arn:aws:iam::aws:policy/AdministratorAccess":                                   wideManagedPolicy,
		"arn:aws-cn:iam::aws:policy/administratoraccess":                                wideManagedPolicy,
		"arn:$(aws:partition):iam::$(aws:partition):policy/PowerUserAccess":             wideManagedPolicy,
		"arn:aws:iam::$(cairn:namespace):policy/IAMFullAccess":                          wideManagedPolicy,
		"arn:aws:iam::aws:policy/AmazonS3$(cairn:namespace)":                            wideManagedPolicy,
		"arn:aws:iam::aws:policy/job-function/DataScientist":                            wideManagedPolicy,
		"arn:aws:iam::aws:policy/SecretsManagerReadWrite":                               wideManagedPolicy,
		"arn:aws:iam::aws:policy/ReadOnlyAccess":                                        wideManagedPolicy,
		"$(ConfigMap/c/arn)":                                                            wideManagedPolicy,
		"$(SSMParameter/p/value)":                                                       wideManagedPolicy,
		"$(IAMManagedPolicy/p/arn)":                                                     "",
		"arn:aws:iam::$(aws:accountId):policy/cairn/$(cairn:namespace)-admin":           "",
		"arn:$(aws:partition):iam::aws:policy/service-role/AWSLambdaBasicExecutionRole": "",
	} {
		for _, place := range []string{`properties: {managedPolicyArns: [%q]}`, `overrides: {ManagedPolicyArns: [%q]}`} {
			cases = append(cases, admissionCase{"IAMRole", fmt.Sprintf(place, arn), refusal})
		}
	}
	return cases
}

func testNoPublicBuckets(t *testing.T, e *harness.Env) {
	const block = `publicAccessBlockConfiguration:
  {blockPublicAcls: true, blockPublicPolicy: true, ignorePublicAcls: true, restrictPublicBuckets: true}`
	const blocked, adopt = `properties: {` + block + `}`, "\nadopt: {identifier: {bucketName: b}}"
	d := dryRun{t, e}
	older := d.given(harness.Manifest("S3Bucket", "older", `properties: {accessControl: PublicRead}`))

	checkPolicy(t, e, "no-public-buckets", []admissionCase{
		{"S3Bucket", `properties: {accessControl: PublicRead}`, "accessControl must be"},
		{"S3Bucket", `properties: {accessControl: AuthenticatedRead}`, "accessControl must be"},
		{"S3Bucket", `properties: {accessControl: $(ConfigMap/c/acl)}`, "accessControl must be"},
		{"S3Bucket", `overrides: {AccessControl: PublicRead}`, "accessControl must be"},
		{"S3Bucket", `overrides: {accesscontrol: PublicRead}`, "accessControl must be"},
		{"S3Bucket", `properties: {publicAccessBlockConfiguration: {blockPublicAcls: true}}`, "all four"},
		{"S3Bucket", `properties: {publicAccessBlockConfiguration: {}}`, "all four"},
		{"S3Bucket", strings.Replace(blocked, "true", "false", 1), "all four"},
		{"S3AccessPoint", `properties: {bucket: b, publicAccessBlockConfiguration: {blockPublicPolicy: false}}`, "all four"},
		{"S3Bucket", blocked + "\noverrides: {PublicAccessBlockConfiguration: {BlockPublicPolicy: false}}", "not in spec.overrides"},
		{"S3Bucket", "overrides: {publicAccessBlockConfiguration: {BlockPublicPolicy: false}}", "not in spec.overrides"},
		{"S3Bucket", adopt, "needed with spec.adopt"},
		{"S3Bucket", blocked + adopt, ""},
		{"S3Bucket", blocked, ""},
		{"S3Bucket", `properties: {accessControl: Private}`, ""},
		{"S3Bucket", ``, ""},
	})

	d.patch(older, `spec: {deletionPolicy: Retain}`, "")
	d.patch(older, `spec: {overrides: {BucketName: b}}`, "accessControl must be")
	d.patch(d.given(harness.Manifest("S3Bucket", "blocked", blocked)), `spec: {properties: null}`, "cannot be removed")
}

func testSamplesPassThePolicies(t *testing.T, e *harness.Env) {
	files, err := filepath.Glob("../config/samples/*.yaml")
	require.NoError(t, err)
	manifests := e.Helm("template", "shop", "../config/examples/shop", "--set=image=shop")
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		manifests += "\n---\n" + string(content)
	}
	objects, err := harness.Decode(manifests)
	require.NoError(t, err)

	checked, err := os.ReadFile("../config/policies/no-wildcards.yaml")
	require.NoError(t, err)
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return !strings.Contains(object.GetAPIVersion(), ".cairn.dev/") ||
			!strings.Contains(string(checked), " "+object.GroupVersionKind().Group)
	})
	kinds := sets.New[string]()
	for _, object := range objects {
		kinds.Insert(object.GetKind())
	}
	require.Subset(t, kinds.UnsortedList(), []string{"S3Bucket", "IAMManagedPolicy", "ECRRepository", "SNSTopicPolicy"})
	e.InstallCRDs(kinds.UnsortedList()...)
	for _, object := range objects {
		object.SetNamespace(e.Namespace)
		assert.NoError(t, e.User.Client.Create(t.Context(), object, client.DryRunAll))
	}
}

package access_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/testtool"
)

const (
	iamPolicy = "Resources.Main.Properties.PolicyDocument"
	iamKey    = "arn:aws:kms" + iamHere + "key/1234"
	iamSecret = "arn:aws:secretsmanager" + iamHere + "secret:rds!db-1-AbCdEf"
)

// iamTargets has each kind's ARN, and one call that only read allows and one that only write does, after that ARN.
var iamTargets = map[string]struct{ arn, read, write string }{
	"S3Bucket":                  {"arn:aws:s3:::x", "s3:GetObject /key", "s3:PutObject /key"},
	"SQSQueue":                  {"arn:aws:sqs" + iamHere + "x", "sqs:ReceiveMessage", "sqs:SendMessage"},
	"SNSTopic":                  {"arn:aws:sns" + iamHere + "x", "sns:Subscribe", "sns:Publish"},
	"DynamoDBTable":             {"arn:aws:dynamodb" + iamHere + "table/x", "dynamodb:Query /index/i", "dynamodb:PutItem"},
	"DynamoDBGlobalTable":       {"arn:aws:dynamodb" + iamHere + "table/x", "dynamodb:GetRecords /stream/1", "dynamodb:DeleteItem"},
	"EventsRule":                {"arn:aws:events" + iamHere + "rule/x", "events:ListTargetsByRule", "events:DisableRule"},
	"KinesisStream":             {"arn:aws:kinesis" + iamHere + "stream/x", "kinesis:GetRecords", "kinesis:PutRecords"},
	"ECRRepository":             {"arn:aws:ecr" + iamHere + "repository/a/x", "ecr:GetDownloadUrlForLayer", "ecr:PutImage"},
	"SecretsManagerSecret":      {iamSecret, "secretsmanager:GetSecretValue", "secretsmanager:PutSecretValue"},
	"SSMParameter":              {"arn:aws:ssm" + iamHere + "parameter/a/x", "ssm:GetParameter", "ssm:PutParameter"},
	"KMSKey":                    {iamKey, "kms:Decrypt", "kms:Encrypt"},
	"LambdaFunction":            {"arn:aws:lambda" + iamHere + "function:x", "lambda:GetFunction", "lambda:InvokeFunction :live"},
	"StepFunctionsStateMachine": {"arn:aws:states" + iamHere + "stateMachine:x", "states:ListExecutions", "states:StartExecution"},
	"LogsLogGroup":              {"arn:aws:logs" + iamHere + "log-group:/x:*", "logs:GetLogEvents", "logs:PutLogEvents"},
}

func iamGranted(t *testing.T, grants string, values map[string]string) []map[string]any {
	t.Helper()
	return iamDeploy(t, iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: ["+grants+"]"), values).statements(iamPolicy)
}

// iamCalls lists each action with each of its resources, sorted.
func iamCalls(statements []map[string]any) []string {
	var calls []string
	for _, s := range statements {
		for _, action := range iamTexts(s["Action"]) {
			for _, resource := range iamTexts(s["Resource"]) {
				calls = append(calls, action+" "+resource)
			}
		}
	}
	slices.Sort(calls)
	return calls
}

func iamAllows(statements []map[string]any, action, resource string) bool {
	return slices.ContainsFunc(statements, func(s map[string]any) bool {
		return slices.Contains(iamTexts(s["Action"]), action) &&
			slices.ContainsFunc(iamTexts(s["Resource"]), func(pattern string) bool { return iamLike(pattern, resource) })
	})
}

func TestGrantsAllowTheirLevelOnTheirTargetOnly(t *testing.T) {
	for kind, target := range iamTargets {
		values := map[string]string{kind + "/x/arn": target.arn, "Store/x/out": target.arn}
		for _, access := range []string{"read", "write", "readWrite"} {
			statements := iamGranted(t, fmt.Sprintf("{kind: %s, name: x, access: %s}", kind, access), values)
			for level, call := range map[string]string{"read": target.read, "write": target.write} {
				action, suffix, _ := strings.Cut(call, " ")
				assert.Equal(t, access == level || access == "readWrite", iamAllows(statements, action, target.arn+suffix), "%s with %s",
					call, access)
				assert.False(t, iamAllows(statements, action, strings.TrimSuffix(target.arn, ":*")+"2"+suffix), "%s on a neighbour", call)
			}
			for _, arn := range []string{target.arn, "$(Store/x/out)"} {
				byARN := iamGranted(t, fmt.Sprintf("{kind: %s, arn: %q, access: %s}", kind, arn, access), values)
				assert.Equal(t, iamCalls(statements), iamCalls(byARN), arn)
			}
		}
	}
}

type iamService struct {
	Actions   map[string]struct{ Resources []string }
	Resources map[string]struct{ ARNFormats []string }
}

func iamData(t *testing.T) map[string]iamService {
	t.Helper()
	const script = `import importlib.util as u; ` +
		`print(open(u.find_spec("cfnlint").submodule_search_locations[0] + "/data/AdditionalSpecs/Policies.json").read())`
	out, err := exec.CommandContext(t.Context(), testtool.Path(t, "python"), "-c", script).Output()
	require.NoError(t, err)
	var data map[string]iamService
	require.NoError(t, json.Unmarshal(out, &data))
	return data
}

// iamFits is true if the action exists and takes such a resource. "*" fits only an action that takes no other.
func iamFits(data map[string]iamService, action, resource string) bool {
	prefix, name, _ := strings.Cut(strings.ToLower(action), ":")
	known, exists := data[prefix].Actions[name]
	if resource == "*" {
		return exists && len(known.Resources) == 0
	}
	for _, kind := range known.Resources {
		for _, format := range data[prefix].Resources[strings.ToLower(kind)].ARNFormats {
			if regexp.MustCompile("^" + regexp.MustCompile(`\$\{\w+\}`).ReplaceAllString(format, "[^:]+") + "$").MatchString(resource) {
				return true
			}
		}
	}
	return false
}

func TestEveryGrantedActionAndARNIsOneThatIAMKnows(t *testing.T) {
	data := iamData(t)
	require.False(t, iamFits(data, "sqs:SendMessageBatch", iamTargets["SQSQueue"].arn))
	require.False(t, iamFits(data, "states:StopExecution", iamTargets["StepFunctionsStateMachine"].arn))
	require.False(t, iamFits(data, "sqs:SendMessage", "*"))

	grants := []string{"{kind: RDSDBCluster, name: x, access: read, dbUser: app}", "{kind: RDSDBInstance, name: x, access: read}"}
	values := map[string]string{"RDSDBCluster/x/dbClusterResourceId": "cluster-1", "RDSDBInstance/x/masterUserSecretArn": iamSecret}
	for kind, target := range iamTargets {
		grants = append(grants, "{kind: "+kind+", name: x, access: readWrite}")
		values[kind+"/x/arn"], values[kind+"/x/encryptionKey"] = target.arn, iamKey
	}
	for _, call := range iamCalls(iamGranted(t, strings.Join(grants, ","), values)) {
		action, resource, _ := strings.Cut(call, " ")
		assert.True(t, iamFits(data, action, resource), call)
	}
	// The refusal lists the kinds, so a new one cannot be left out above.
	kinds := slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(iamTargets)),
		"RDSDBCluster", "RDSDBInstance", "RDSDBProxy", "ElastiCacheReplicationGroup", "ElastiCacheServerlessCache", "ElastiCacheUser",
		"MSKCluster", "MSKServerlessCluster", "MSKTopic")))
	iamRefused(t, iamInput(t, nil, "IAMManagedPolicy", "grants: [{kind: Stack, name: x, access: read}]"), nil,
		v1alpha1.ReasonInvalidSpec, "one of "+strings.Join(kinds, ", ")+", or the kind of a Blueprint")
}

func TestACustomersKeyComesWithItsTarget(t *testing.T) {
	const via = `StringLike: {"kms:ViaService": "sqs.*.amazonaws.com"}`
	byAlias := `Resource: ["arn:aws:kms:*:111122223333:key/*"], Condition: {` + via +
		`, "ForAnyValue:StringEquals": {"kms:ResourceAliases": alias/mine}}`
	for key, want := range map[string]string{
		"":              "",
		"alias/aws/sqs": "",
		iamKey:          `Resource: ["` + iamKey + `"], Condition: {` + via + `}`,
		"1234":          `Resource: ["arn:aws:kms:*:*:key/1234"], Condition: {` + via + `}`,
		"alias/mine":    byAlias,

		"arn:aws:kms" + iamHere + "alias/mine":    byAlias,
		"arn:aws:kms" + iamHere + "alias/aws/sqs": "",
	} {
		for _, naming := range []string{"name: x", "arn: $(SQSQueue/x/arn)"} {
			statements := iamGranted(t, "{kind: SQSQueue, access: write, "+naming+"}",
				map[string]string{"SQSQueue/x/arn": "arn", "SQSQueue/x/encryptionKey": key})
			got, err := json.Marshal(statements[1:])
			require.NoError(t, err)
			expected := "[]"
			if want != "" {
				expected = `[{Effect: Allow, Action: ["kms:Decrypt", "kms:GenerateDataKey"], ` + want + "}]"
			}
			assert.JSONEq(t, iamJSON(t, expected), string(got), key)
		}
	}
	in := iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: [{kind: SQSQueue, name: x, access: read}]")
	iamRefused(t, in, map[string]string{"SQSQueue/x/encryptionKey": "*"}, v1alpha1.ReasonInvalidSpec, "ARN, ID or alias")
}

func TestTargetsPublishTheirKey(t *testing.T) {
	const table = `keySchema: [{attributeName: a, keyType: HASH}], attributeDefinitions: [{attributeName: a, attributeType: S}], `
	for kind, properties := range map[string]string{
		"S3Bucket": `bucketEncryption: {serverSideEncryptionConfiguration: [` +
			`{serverSideEncryptionByDefault: {sseAlgorithm: "aws:kms", kmsMasterKeyID: KEY}}]}`,
		"SQSQueue":      `kmsMasterKeyId: KEY`,
		"SNSTopic":      `kmsMasterKeyId: KEY`,
		"DynamoDBTable": table + `sseSpecification: {sseEnabled: true, kmsMasterKeyId: KEY}`,
		"DynamoDBGlobalTable": table +
			`replicas: [{region: us-east-1, sseSpecification: {kmsMasterKeyId: far}}, {region: eu-west-1, sseSpecification: {kmsMasterKeyId: KEY}}]`,
		"KinesisStream":        `streamEncryption: {encryptionType: KMS, keyId: KEY}`,
		"SecretsManagerSecret": `kmsKeyId: KEY`,
		"LogsLogGroup":         `kmsKeyId: KEY`,

		"StepFunctionsStateMachine": `roleArn: r, encryptionConfiguration: {type: CUSTOMER_MANAGED_KMS_KEY, kmsKeyId: KEY}`,
	} {
		spec := "properties: {" + strings.ReplaceAll(properties, ": KEY", ": $(KMSKey/main/arn)") + "}"
		s := iamDeploy(t, iamInput(t, iamAccount(), kind, spec), map[string]string{"KMSKey/main/arn": iamKey})
		assert.Equal(t, iamKey, s.at("Outputs.EncryptionKey.Value"), kind)
	}
	for _, spec := range []string{"", "properties: {kmsMasterKeyId: $(Secret/a/b)}"} {
		assert.NotContains(t, iamDeploy(t, iamInput(t, iamAccount(), "SQSQueue", spec), nil).Rendered.Outputs, "encryptionKey")
	}
}

func TestADatabaseGrantIsALoginOrItsSecret(t *testing.T) {
	values := map[string]string{
		"data/RDSDBInstance/x/dbiResourceId": "db-1", "data/RDSDBInstance/x/region": "us-east-1",
		"RDSDBCluster/x/masterUserSecretArn": iamSecret, "RDSDBCluster/x/masterUserSecretKey": iamKey,
	}
	login := iamGranted(t, "{kind: RDSDBInstance, namespace: data, name: x, access: read, dbUser: app}", values)
	assert.Equal(t, []map[string]any{{"Effect": "Allow", "Action": []any{"rds-db:connect"},
		"Resource": []any{"arn:aws:rds-db:us-east-1:111122223333:dbuser:db-1/app"}}}, login)
	assert.Equal(t, login, iamGranted(t,
		`{kind: RDSDBInstance, arn: "arn:aws:rds-db:us-east-1:111122223333:dbuser:db-1", access: read, dbUser: app}`, nil))

	secret := iamGranted(t, "{kind: RDSDBCluster, name: x, access: readWrite}", values)
	assert.True(t, iamAllows(secret, "secretsmanager:GetSecretValue", iamSecret))
	assert.True(t, iamAllows(secret, "kms:Decrypt", iamKey))
	assert.False(t, iamAllows(secret, "secretsmanager:PutSecretValue", iamSecret))

	for kind, output := range map[string]string{"RDSDBInstance": "dbiResourceId", "RDSDBCluster": "dbClusterResourceId"} {
		assert.NotContains(t, iamDeploy(t, iamInput(t, nil, kind, "properties: {engine: postgres}"), nil).Rendered.Outputs, output)
		assert.Contains(t, iamDeploy(t, iamInput(t, nil, kind, "properties: {engine: postgres, enableIAMDatabaseAuthentication: true}"),
			nil).Rendered.Outputs, output)
	}
}

func TestGrantsStandBesideWrittenPoliciesInAnyOrder(t *testing.T) {
	const a, b = "{kind: SQSQueue, name: a, access: read}", "{kind: S3Bucket, name: b, access: write}"
	role := func(grants string) *iamStack {
		return iamDeploy(t, iamInput(t, iamAccount(), "IAMRole",
			"assumedBy: {serviceAccount: w}, properties: {policies: [{policyName: mine, policyDocument: {}}]}, grants: ["+grants+"]"), nil)
	}
	assert.Equal(t, role(a+","+b).Fingerprint, role(b+","+a+","+b).Fingerprint)
	assert.NotEqual(t, role(a+","+b).Fingerprint, role(a).Fingerprint)
	assert.Regexp(t, `"mine".*sqs:ReceiveMessage.*"cairn-grants"`, role(a).json(t, "Resources.Main.Properties.Policies"))

	attached := iamDeploy(t, iamInput(t, iamAccount(), "IAMRolePolicy",
		"properties: {policyName: more, roleName: $(IAMRole/w/id), policyDocument: {Statement: [{Sid: Mine}]}}, grants: ["+a+"]"), nil)
	assert.Regexp(t, `"Mine".*sqs:ReceiveMessage`, attached.json(t, iamPolicy))
}

func TestBadGrantsAreRefused(t *testing.T) {
	for grant, message := range map[string]string{
		`kind: S3Bucket`:                                  "exactly one of name and arn",
		`kind: S3Bucket, name: a, arn: b`:                 "exactly one of name and arn",
		`kind: S3Bucket, name: a/b`:                       "spec.grants[0].name",
		`kind: S3Bucket, namespace: a, arn: b`:            "goes with name",
		`kind: S3Bucket, name: a, dbUser: b`:              "only for RDSDBCluster, RDSDBInstance",
		`kind: RDSDBCluster, name: a, dbUser: "*"`:        "one database user",
		`kind: S3Bucket, arn: "*"`:                        "ARN of one resource",
		`kind: S3Bucket, arn: "arn:aws:s3:::*"`:           "ARN of one resource",
		`kind: S3Bucket, arn: "arn:aws:s3:::a/b"`:         "ARN of one resource",
		`kind: SQSQueue, arn: "arn:aws:s3:::a"`:           "ARN of one resource",
		`kind: S3Bucket, arn: $(ConfigMap/a/star)`:        "ARN of one resource",
		`kind: S3Bucket, arn: $(Secret/a/b)`:              "cannot be used here",
		`kind: S3Bucket, arn: "{{resolve:ssm:/a}}"`:       "resolve",
		`kind: S3Bucket, arn: "$(split:ConfigMap/a/all)"`: "cannot be used here",
	} {
		in := iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: [{access: read, "+grant+"}]")
		iamRefused(t, in, map[string]string{"ConfigMap/a/star": "arn:aws:s3:::*"}, v1alpha1.ReasonInvalidSpec, message)
	}
	iamRefused(t, iamInput(t, nil, "IAMManagedPolicy", ""), nil, v1alpha1.ReasonInvalidSpec, "the policy is empty")
	iamRefused(t, iamInput(t, nil, "IAMRolePolicy", "properties: {policyName: cairn-grants, roleName: a, policyDocument: {}}"), nil,
		v1alpha1.ReasonInvalidSpec, "choose another")
}

func TestAProxyGrantIsOnlyALogin(t *testing.T) {
	statements := iamGranted(t, "{kind: RDSDBProxy, name: x, access: read, dbUser: app}",
		map[string]string{"RDSDBProxy/x/dbProxyResourceId": "prx-1"})
	assert.Equal(t, []string{"rds-db:connect arn:aws:rds-db" + iamHere + "dbuser:prx-1/app"}, iamCalls(statements))
	iamRefused(t, iamInput(t, nil, "IAMManagedPolicy", "grants: [{kind: RDSDBProxy, name: x, access: read}]"), nil,
		v1alpha1.ReasonInvalidSpec, "dbUser: is required")
}

func TestACacheGrantIsALoginAtAnyLevel(t *testing.T) {
	data := iamData(t)
	for kind, resource := range map[string]string{
		"ElastiCacheUser": "user", "ElastiCacheReplicationGroup": "replicationgroup", "ElastiCacheServerlessCache": "serverlesscache",
	} {
		arn := "arn:aws:elasticache" + iamHere + resource + ":x"
		assert.True(t, iamFits(data, "elasticache:Connect", arn), arn)
		for _, access := range []string{"read", "write"} {
			statements := iamGranted(t, fmt.Sprintf("{kind: %s, arn: '%s', access: %s}", kind, arn, access), nil)
			assert.Equal(t, []string{"elasticache:Connect " + arn}, iamCalls(statements))
		}
	}
}

func TestHalfOfACacheLoginIsWarnedOf(t *testing.T) {
	const user, cache = "{kind: ElastiCacheUser, name: u, access: read}", "{kind: ElastiCacheServerlessCache, name: c, access: read}"
	for grants, want := range map[string]string{
		cache:              "spec.grants[0]: logging in with IAM needs a grant on the ElastiCacheUser too",
		user:               "on the ElastiCacheReplicationGroup or ElastiCacheServerlessCache too",
		user + "," + cache: "",
	} {
		iamWarned(t, iamDeploy(t, iamInput(t, iamAccount(), "IAMManagedPolicy", "grants: ["+grants+"]"), nil), "spec.grants", want)
	}
	in := iamInput(t, nil, "IAMManagedPolicy", "grants: [{kind: ElastiCacheServerlessCache, name: c, access: read, dbUser: u}]")
	iamRefused(t, in, nil, v1alpha1.ReasonInvalidSpec, "add a second grant, on the ElastiCacheUser")
}

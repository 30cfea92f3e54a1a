package bootstrap

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bootstrap/handlers"
	"github.com/cairn-operator/cairn/internal/services"
)

const getResource, listResources = "cloudformation:GetResource", "cloudformation:ListResources"

func (d document) actions() (all []string) {
	for _, s := range d.Statement {
		if s.Effect == "Allow" {
			all = append(all, s.Action...)
		}
	}
	return sortedSet(all)
}

func TestObserveGivesTheOperatorItsKindsReadsAndNothingElse(t *testing.T) {
	plain, observing := deploy(t), deploy(t, "--observe", "EC2VPC,KMSKey")
	added := slices.DeleteFunc(observing.operator.actions(), func(a string) bool { return slices.Contains(plain.operator.actions(), a) })
	assert.ElementsMatch(t, strings.Fields(getResource+" "+listResources+` ec2:DescribeNetworkAcls ec2:DescribeSecurityGroups
		ec2:DescribeVpcAttribute ec2:DescribeVpcEncryptionControls ec2:DescribeVpcs
		kms:DescribeKey kms:GetKeyPolicy kms:GetKeyRotationStatus kms:ListKeys kms:ListResourceTags`), added)
	assert.Equal(t, plain.service, observing.service)
	assert.Equal(t, plain.boundary, observing.boundary)
}

func TestAdoptReadsTheKindsAndListsNothing(t *testing.T) {
	deploy(t, "--kinds", "SQSQueue,ECRRepository", "--adopt").operator.check(t, []request{
		{true, getResource, "*", ""},
		{true, "ecr:GetRepositoryPolicy", "any", ""},
		{true, "sqs:GetQueueAttributes", "any", ""},
		{false, listResources, "*", ""},
		{false, "sqs:ListQueues", "any", ""},
		{false, "sns:GetTopicAttributes", "any", ""},
	})
	deploy(t, "--drift").operator.check(t, []request{{false, getResource, "*", ""}, {false, listResources, "*", ""}})
}

func TestTheDefaultKindsLackOnlyTheReadsThatShowData(t *testing.T) {
	var lacking []string
	for _, kind := range selectKinds(t, "default") {
		operator, declared := deploy(t, "--kinds", "SQSQueue", "--observe", kind.Kind).operator, handlers.Of(kind.Type)
		for _, action := range slices.Concat(declared.Read, declared.List) {
			if listed(readVerbs, action) && !operator.allows(t, action, "any") {
				lacking = append(lacking, action)
			}
		}
	}
	assert.Equal(t, []string{"s3:GetObject", "secretsmanager:GetSecretValue", "ssm:GetParameters"}, sortedSet(lacking))
}

// addedBy returns the actions that --adopt and --observe give the operator on every resource, for these kinds.
func addedBy(t *testing.T, kinds string) []string {
	plain, reading := deploy(t, "--kinds", kinds), deploy(t, "--kinds", kinds, "--adopt", "--observe", kinds)
	assert.Equal(t, plain.service, reading.service, kinds)
	assert.Equal(t, plain.boundary, reading.boundary, kinds)
	var added []string
	for _, s := range reading.operator.Statement {
		same := func(old documentStatement) bool { return reflect.DeepEqual(old, s) }
		switch {
		case s.Effect != "Allow" || slices.ContainsFunc(plain.operator.Statement, same):
		case slices.Equal(s.Resource, []string{"*"}):
			added = append(added, s.Action...)
		default:
			assert.Equal(t, []string{readParameters}, s.Action, "TestValuesAreReadOnlyUnderTheSecretPrefixes holds no other")
		}
	}
	return sortedSet(added)
}

func TestNoKindsReadsReachDataOrWrite(t *testing.T) {
	const keys = " ds:DescribeDirectories ec2:DescribeVpnConnections ivs:GetChannel thinclient:GetEnvironment appsync:ListApiKeys"
	// Each of these is for the kinds of one service, whose own content it shows.
	owners := map[string]string{
		"cognito-idp:ListUsers": "Cognito", "cognito-idp:DescribeUserPoolClient": "Cognito", "lambda:GetFunction": "Lambda",
		"ecs:DescribeTaskDefinition": "ECS", "ec2:DescribeInstanceAttribute": "EC2", "s3:ListBucket": "S3", "ssm:GetDocument": "SSM",
	}
	byService := map[string][]string{}
	for _, kind := range catalog.Kinds() {
		byService[services.NameOf(kind.Type)] = append(byService[services.NameOf(kind.Type)], kind.Kind)
	}
	for name, kinds := range byService {
		added := addedBy(t, strings.Join(kinds, ","))
		for _, action := range added {
			assert.Regexp(t, `:((Batch)?(Get|Describe)|List|GET$)`, action, name)
		}
		for _, action := range slices.AppendSeq(strings.Fields(dataReads+keys), maps.Keys(owners)) {
			assert.False(t, covers(added, action) && owners[action] != name, "%s: %s", name, action)
		}
	}
}

// A name does not tell what a read shows, so somebody must look at each one that newer schemas add.
func TestTheDefaultKindsReadsAreThoseThatWereLookedAt(t *testing.T) {
	known, err := os.ReadFile("testdata/default-reads.txt")
	require.NoError(t, err)
	assert.Equal(t, strings.Fields(string(known)), addedBy(t, "default"),
		"list a new read only if AWS's answer to it holds no secret or data; otherwise put it in showsData or revealing")
}

func TestANoteNamesTheReadsThatMayShowASecret(t *testing.T) {
	_, notes, err := execute("--cluster-name", "prod", "--pod-identity", "eks", "--observe", "LambdaFunction,EC2VPC,EC2VPNConnection")
	require.NoError(t, err)
	assert.Contains(t, notes, "--observe gives lambda:GetFunction, lambda:ListFunctions, which")
	assert.Contains(t, notes, "--observe leaves out ec2:DescribeVpnConnections,")
}

func TestValuesAreReadOnlyUnderTheSecretPrefixes(t *testing.T) {
	args := []string{"--observe", "SSMParameter,SecretsManagerSecret,ApiGatewayRestApi,Route53RecordSet", "--secret-prefix", "shared"}
	deploy(t, args...).operator.check(t, []request{
		{true, readParameters, parameter + "shared/vpc", ""},
		{false, readParameters, parameter + "payroll/key", ""},
		{true, "secretsmanager:DescribeSecret", secret + "payroll-AbCdEf", ""},
		{false, "secretsmanager:GetSecretValue", secret + "payroll-AbCdEf", ""},
		{true, "apigateway:GET", "arn:aws:apigateway:eu-west-1::/restapis/1", ""},
		{false, "apigateway:GET", "arn:aws:apigateway:eu-west-1::/apikeys/1", ""},
	})
	deploy(t, "--adopt").operator.check(t, []request{
		{true, readParameters, parameter + "x", "aws:ResourceTag/cairn.dev/cluster=prod"},
		{false, readParameters, parameter + "x", ""},
	})
	_, notes, err := execute(append([]string{"--cluster-name", "prod", "--pod-identity", "eks"}, args...)...)
	require.NoError(t, err)
	assert.Contains(t, notes, "--observe knows no reads for Route53RecordSet;")
	assert.Contains(t, notes, "--observe leaves out secretsmanager:GetSecretValue, ssm:GetParameters,")
}

func TestAdoptAloneLeavesOutWhatDoesNotFit(t *testing.T) {
	out, notes, err := execute("--cluster-name", "prod", "--pod-identity", "eks", "--kinds", "*", "--adopt")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(out), maxTemplateBody)
	assert.Contains(t, out, "sqs:GetQueueAttributes")
	assert.Contains(t, notes, "no room for the reads")
}

func TestAReadersPolicyIsOneThatIAMTakes(t *testing.T) {
	write := func(kinds string, listing bool) (d document, notes string) {
		var out, said strings.Builder
		require.NoError(t, WriteReaderPolicy(&out, &said, selectKinds(t, kinds), listing))
		require.NoError(t, json.Unmarshal([]byte(out.String()), &d))
		return d, said.String()
	}
	byID, notes := write("SQSQueue", false)
	assert.Equal(t, []string{getResource, "sqs:GetQueueAttributes", "sqs:ListQueueTags"}, byID.actions())
	assert.Empty(t, notes)

	all, notes := write("default", true)
	all.check(t, []request{
		{true, listResources, "*", ""},
		{true, "acm:ListCertificates", "any", ""},
		{false, "apigateway:GET", "arn:aws-cn:apigateway:cn-north-1::/apikeys/1", ""},
	})
	assert.NotContains(t, notes, "too large")
	_, notes = write("*", true)
	assert.Contains(t, notes, "too large")
}

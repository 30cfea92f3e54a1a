package bootstrap

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bootstrap/handlers"
	"github.com/cairn-operator/cairn/internal/services"
)

// exceptions are all that a default type's handlers declare and the service role may lack, each with why the type works without it.
var exceptions = map[string]map[string]string{
	"AWS::Cognito::UserPoolClient": {"iam:DeleteRolePolicy iam:PutRolePolicy": "they would write a policy on any role"},
	"AWS::EKS::Cluster": {
		"eks:CreateAccessEntry": "it would hand over any cluster",
		"iam:AddRoleToInstanceProfile iam:CreateInstanceProfile iam:DeleteInstanceProfile iam:RemoveRoleFromInstanceProfile " +
			"iam:TagInstanceProfile": "EKS's own instance profiles are outside the role path",
	},
	"AWS::IAM::ManagedPolicy": {"iam:AttachGroupPolicy iam:DetachGroupPolicy": "a group has no boundary"},
	"AWS::IAM::Role":          {"iam:DeleteRolePermissionsBoundary": "every role keeps the boundary"},
	"AWS::MSK::Cluster": {
		"iam:AttachRolePolicy iam:PutRolePolicy": "they would write a policy on any role",
		"s3:PutBucketPolicy":                     "it would open any bucket, so broker logs in S3 need S3 among the kinds",
	},
}

// principals are what some types' service-linked roles are really called.
var principals = map[string]string{
	"Batch": "batch", "Cognito": "email.cognito-idp", "DynamoDB": "replication.dynamodb", "ECS": "ecs", "EFS": "elasticfilesystem",
	"EKS": "eks", "AWS::EKS::FargateProfile": "eks-fargate", "AWS::EKS::Nodegroup": "eks-nodegroup", "MSK": "kafka", "Neptune": "rds",
	"RDS": "rds", "ElastiCache": "elasticache",
}

// mayCall asks as a type's handler would: about a role under the path that has the boundary, and about a key through a service.
func (d document) mayCall(t *testing.T, awsType, action string) bool {
	t.Helper()
	action = strings.ReplaceAll(action, "*", "Anything")
	switch prefix, _, _ := strings.Cut(action, ":"); {
	case action == "iam:CreateServiceLinkedRole":
		principal, known := principals[awsType]
		if !known {
			principal, known = principals[services.NameOf(awsType)]
		}
		require.True(t, known, "add the principal of %s", awsType)
		return d.mayLink(t, principal)
	case prefix == "iam":
		return d.allows(t, action, iam+"role/cairn/x", bounded)
	case prefix == "kms":
		return d.allows(t, action, "any", "kms:ViaService=service.eu-west-1.amazonaws.com")
	default:
		return d.allows(t, action, "any")
	}
}

func (d document) mayLink(t *testing.T, principal string) bool {
	t.Helper()
	principal += ".amazonaws.com"
	return d.allows(t, "iam:CreateServiceLinkedRole", iam+"role/aws-service-role/"+principal+"/x", "iam:AWSServiceName="+principal)
}

// lacking lists what a type's handlers declare and a service role may not do.
func (d document) lacking(t *testing.T, awsType string) []string {
	t.Helper()
	declared := handlers.Of(awsType)
	return slices.DeleteFunc(sortedSet(slices.Concat(declared.Write, declared.Read)), func(a string) bool { return d.mayCall(t, awsType, a) })
}

func excepted(awsType string) []string {
	return strings.Fields(strings.Join(slices.Collect(maps.Keys(exceptions[awsType])), " "))
}

func selectKinds(t *testing.T, list string) []catalog.Entry {
	t.Helper()
	kinds, err := catalog.Select(list)
	require.NoError(t, err)
	return kinds
}

func TestDefaultKindsGetWhatTheirHandlersDeclare(t *testing.T) {
	together := deploy(t).service
	var undeclared []string
	for _, kind := range selectKinds(t, "default") {
		if len(handlers.Of(kind.Type).Write) == 0 {
			undeclared = append(undeclared, kind.Kind)
		}
		assert.Subset(t, excepted(kind.Type), together.lacking(t, kind.Type), "%s among the default kinds", kind.Kind)
		service := deploy(t, "--kinds", strings.ToLower(services.NameOf(kind.Type))+"/*").service
		assert.Subset(t, excepted(kind.Type), service.lacking(t, kind.Type), "%s with its service", kind.Kind)
		// With nothing else to supply them, no exception is idle.
		assert.ElementsMatch(t, excepted(kind.Type), deploy(t, "--kinds", kind.Kind).service.lacking(t, kind.Type), "%s alone", kind.Kind)
	}
	assert.ElementsMatch(t, strings.Fields(`ApiGatewayV2Stage CertificateManagerCertificate DocDBDBCluster DocDBDBInstance DocDBDBSubnetGroup
		ElastiCacheCacheCluster ElastiCacheReplicationGroup NeptuneDBInstance Route53RecordSet`), undeclared,
		"a default kind with no handlers in the data needs its rights among the additions")
}

func TestAnActionTakenFromThePolicyIsFoundLacking(t *testing.T) {
	for awsType, action := range map[string]string{
		"AWS::S3::Bucket": "s3tables:CreateTable", "AWS::IAM::Role": "iam:TagRole", "AWS::ECS::Service": "iam:PassRole",
		"AWS::ECS::Cluster": "iam:CreateServiceLinkedRole", "AWS::ECR::Repository": "kms:CreateGrant",
	} {
		service := deploy(t, "--kinds", services.KindOf(awsType)).service
		require.NotContains(t, service.lacking(t, awsType), action)
		for i, s := range service.Statement {
			service.Statement[i].Action = slices.DeleteFunc(s.Action, func(a string) bool { return a == action })
		}
		assert.Contains(t, service.lacking(t, awsType), action)
	}
}

// beyondGuards are requests that no selection of kinds may allow, unless it names the service that is before the slash.
var beyondGuards = strings.Fields(`/iam:CreateRole /iam:PutRolePolicy /iam:AttachRolePolicy /iam:AttachUserPolicy /iam:PassRole
	/iam:CreatePolicy /iam:CreateInstanceProfile /iam:DeleteRole /iam:CreateSAMLProvider /iam:DeleteServiceLinkedRole /sts:AssumeRole
	/cloudformation:CreateStack /cloudformation:GetTemplate /organizations:AttachPolicy /sso:CreateApplication /sso-directory:CreateUser
	/servicecatalog:ProvisionProduct /eks:CreateAccessEntry /ssm:StartAutomationExecution /ssm:SendCommand
	SSM/ssm:GetParameter SSM/ssm:GetParameters SSM/ssm:GetParametersByPath SSM/ssm:CreateAssociation
	SecretsManager/secretsmanager:GetSecretValue SecretsManager/secretsmanager:PutResourcePolicy
	Lambda,SecretsManager/lambda:InvokeFunction Lambda/lambda:UpdateFunctionCode Lambda/lambda:AddPermission
	KMS/kms:Decrypt KMS/kms:PutKeyPolicy KMS/kms:ScheduleKeyDeletion S3,S3ObjectLambda/s3:PutBucketPolicy S3,S3ObjectLambda/s3:DeleteObject
	DynamoDB/dynamodb:GetItem SQS/sqs:ReceiveMessage`)

const dataReads = `s3:GetObject s3:GetObjectVersion sqs:ReceiveMessage dynamodb:GetItem dynamodb:Query dynamodb:Scan kinesis:GetRecords
	logs:GetLogEvents ssm:GetParameter ssm:GetParameters secretsmanager:GetSecretValue cognito-idp:ListUsers ecr:BatchGetImage kms:Decrypt
	states:DescribeExecution iot:GetThingShadow ivs:GetStreamKey glue:GetConnection cloudformation:GetTemplate iam:PassRole
	dynamodb:BatchGetItem amplify:ListApps datazone:ListConnections mediapackage:ListChannels`

func TestNoServicesHandlersLoosenAGuard(t *testing.T) {
	byService := map[string][]string{}
	for _, kind := range catalog.Kinds() {
		byService[services.NameOf(kind.Type)] = append(byService[services.NameOf(kind.Type)], kind.Kind)
	}
	for name, kinds := range byService {
		roles := deploy(t, "--kinds", strings.Join(kinds, ","), "--drift")
		for _, entry := range beyondGuards {
			owners, action, _ := strings.Cut(entry, "/")
			if !slices.Contains(strings.Split(owners, ","), name) {
				assert.False(t, roles.service.allows(t, action, iam+"role/admin", bounded), "%s gives the service role %s", name, action)
			}
		}
		assert.False(t, roles.service.mayLink(t, "sso"), name)
		for action := range strings.FieldsSeq(dataReads) {
			assert.False(t, roles.operator.allows(t, action, "any"), "%s lets drift call %s", name, action)
		}
		for _, s := range roles.operator.Statement {
			for _, action := range s.Action {
				if slices.Equal(s.Resource, []string{"*"}) {
					assert.Regexp(t, `:((Batch)?(Get|Describe)|List|GET$)`, action, name)
				}
			}
		}
	}
}

func TestWorkloadsGetNothingThatOnlyAHandlerNeeds(t *testing.T) {
	roles := deploy(t)
	for _, action := range []string{"ec2:TerminateInstances", "s3tables:PutTablePolicy", "firehose:PutRecord"} {
		assert.True(t, roles.service.allows(t, action, "any"), action)
		assert.False(t, roles.boundary.allows(t, action, "any"), action)
	}
}

func TestOtherKindsGetTheirPrefixesAndLinkedRoles(t *testing.T) {
	for kind, action := range map[string]string{
		"BackupBackupVault": "backup-storage:MountCapsule", "ECRPublicRepository": "ecr-public:CreateRepository",
		"MSKTopic": "kafka-cluster:CreateTopic", "MediaPackageAsset": "mediapackage-vod:CreateAsset",
		"EC2NetworkInsightsAnalysis": "tiros:CreateQuery", "ComputeOptimizerAutomationRule": "aco-automation:CreateAutomationRule",
	} {
		assert.True(t, deploy(t, "--kinds", kind).service.allows(t, action, "any"), kind)
	}
	for kind, principal := range map[string]string{
		"AutoScalingAutoScalingGroup": "autoscaling", "APSScraper": "scraper.aps", "AmazonMQBroker": "mq", "MemoryDBCluster": "memorydb",
		"ApplicationAutoScalingScalableTarget": "ecs.application-autoscaling", "RedshiftServerlessNamespace": "redshift",
		"WAFv2LoggingConfiguration": "delivery.logs", "LexBot": "lexv2", "EC2EC2Fleet": "ec2fleet", "DocDBDBCluster": "rds",
	} {
		service := deploy(t, "--kinds", kind).service
		assert.True(t, service.mayLink(t, principal), kind)
		assert.False(t, service.mayLink(t, "guardduty"), kind)
	}
	assert.False(t, deploy(t, "--kinds", "SQSQueue").service.mayLink(t, "sqs"))
}

func TestEveryKindGetsEachDeclaredActionOrANoteSaysWhyNot(t *testing.T) {
	service, selected := deploy(t, "--kinds", "*").service, selectRights(catalog.Kinds())
	noted := slices.Concat(slices.Collect(maps.Values(selected.withheld))...)
	allowed := map[string]bool{"iam:CreateServiceLinkedRole": true}
	for _, kind := range catalog.Kinds() {
		if slices.Contains(selected.leftOut, kind.Kind) || services.Of(kind.Type).Default {
			continue
		}
		for _, action := range handlers.Of(kind.Type).Write {
			allowed[action] = allowed[action] || slices.Contains(noted, action) || service.mayCall(t, kind.Type, action)
			assert.True(t, allowed[action], "%s: %s", kind.Kind, action)
		}
	}
	assert.Greater(t, len(allowed), 4000)
}

func TestDriftMayMakeTheDefaultKindsReads(t *testing.T) {
	var lacking []string
	for _, kind := range selectKinds(t, "default") {
		operator := deploy(t, "--kinds", kind.Kind, "--drift").operator
		for _, action := range handlers.Of(kind.Type).Read {
			if !operator.allows(t, action, "any") {
				lacking = append(lacking, action)
			}
		}
	}
	assert.ElementsMatch(t, strings.Fields(
		// They show data. The operator reads only the secrets and parameters that have its cluster's tag.
		"s3:GetObject secretsmanager:GetSecretValue ssm:GetParameters kms:Decrypt "+
			// They are no reads.
			"cloudwatch:PutMetricData ec2:ModifyVpcEndpointServicePermissions iam:PassRole kms:CreateGrant"), sortedSet(lacking))
	deploy(t, "--drift").operator.check(t, []request{
		{true, "ssm:GetParameters", parameter + "x", "aws:ResourceTag/cairn.dev/cluster=prod"},
		{true, "apigateway:GET", "arn:aws:apigateway:eu-west-1::/restapis/1", ""},
		{false, "apigateway:GET", "arn:aws:apigateway:eu-west-1::/apikeys/1", ""},
		{false, "apigateway:GET", "arn:aws:apigateway:eu-west-1::/usageplans/1/keys", ""},
	})
}

func TestARoleThatWasNeverMadeCanBeDeleted(t *testing.T) {
	const generated = "cairn-prod-shop-worker-iamrole-0123456789ab-Main-AbCdEf012345"
	service := deploy(t, "--kinds", "default,IAMUser").service
	for _, action := range []string{"iam:DeleteRole", "iam:DeleteRolePolicy", "iam:DetachRolePolicy"} {
		service.check(t, []request{
			{true, action, iam + "role/" + generated, ""},
			{false, action, iam + "role/cairn-prod-operator", ""},
			{false, action, iam + "role/cairn-production-shop-worker-Main-AbCdEf012345", ""},
			{false, action, iam + "role/admin/" + generated, ""},
		})
	}
	service.check(t, []request{
		{true, "iam:ListRolePolicies", iam + "role/" + generated, ""},
		{true, "iam:DeleteInstanceProfile", iam + "instance-profile/" + generated, ""},
		{true, "iam:DeleteUser", iam + "user/" + generated, ""},
	})
	for _, action := range strings.Fields("CreateRole PutRolePolicy AttachRolePolicy PassRole DeleteRolePermissionsBoundary TagRole") {
		assert.False(t, service.allows(t, "iam:"+action, iam+"role/"+generated, bounded), action)
	}
	long := strings.Repeat("c", 60)
	assert.True(t, deploy(t, "--cluster-name", long).service.allows(t, "iam:DeleteRole", iam+"role/cairn-"+long[:40]+"-Main-AbCdEf012345"))
	assert.False(t, deploy(t, "--kinds", "SQSQueue").service.allows(t, "iam:DeleteRole", iam+"role/"+generated))
}

// deploy checks IAM's limits.
func TestLargeSelectionsFit(t *testing.T) {
	// Half of the services need more from the other half than all of them do.
	var half []string
	for _, kind := range catalog.Kinds() {
		if len(services.NameOf(kind.Type))%2 == 0 {
			half = append(half, kind.Kind)
		}
	}
	for _, kinds := range []string{"default", "*", "default," + strings.Join(half, ",")} {
		args := append([]string{"--kinds", kinds}, everyFlag...)
		roles := deploy(t, args...)
		for _, action := range []string{"sqs:GetQueueAttributes", "states:DescribeStateMachine"} {
			assert.True(t, roles.service.allows(t, action, "any"), action)
			assert.True(t, roles.operator.allows(t, action, "any"), "a default kind's reads are never left out: %s", action)
		}
		out, notes, err := execute(append([]string{"--cluster-name", "prod", "--pod-identity", "eks"}, args...)...)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(out), 51200, "aws cloudformation deploy would need a bucket")
		assert.Equal(t, kinds != "default", strings.Contains(notes, "no room for the reads"))
	}
}

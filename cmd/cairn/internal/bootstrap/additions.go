package bootstrap

import (
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/internal/services"
)

// addition is a right that the pinned handlers do not show. Its lists have spaces between their items.
type addition struct {
	// to names services, such as RDS, and types, such as RDS::DBProxy.
	to string
	// stack are actions for the service role, which nothing withholds. reads and lists are the operator's.
	stack, reads, lists string
	// brings is another type that Cairn may put in the kind's stack.
	brings string
	// linked are principals, without .amazonaws.com, that make a service-linked role on first use. unmade do not make theirs.
	linked, unmade string
	// workloads are actions for the boundary: on any resource, unless on is set.
	workloads string
	on        text

	// policy is an AWS managed policy that has these actions and principals, which a test checks. evidence is any other kind.
	policy, evidence string
}

const (
	laterSchema = "the type's handlers in AWS's schemas of August 2026"
	likeNeptune = "the handlers of Neptune's type, which has the same API; no copy of this type's was found"
	// released marks what no source was found for. Taking it away could break a stack or a workload that works.
	released = "the first release allowed it"

	// withCompanionSecret stands for the kinds that keep a sensitive attribute in a secret.
	withCompanionSecret = "(secret)"

	logDelivery  = "logs:*LogDeliver* logs:DescribeLogGroups logs:DescribeResourcePolicies logs:PutResourcePolicy"
	agentChannel = "ssmmessages:*Channel"
)

var additions = []addition{
	// What Cairn puts in a stack.
	{to: "IAM::Role", brings: "AWS::EKS::PodIdentityAssociation", evidence: "assumedBy adds the association"},
	{
		to: withCompanionSecret, reads: "secretsmanager:DescribeSecret",
		stack: `secretsmanager:CreateSecret secretsmanager:DeleteSecret secretsmanager:DescribeSecret secretsmanager:TagResource
			secretsmanager:UntagResource secretsmanager:UpdateSecret`,
		evidence: "a secret's handlers, less what is for generating, replicating and reading a value",
	},
	{to: "SecretsManager::RotationSchedule", stack: "lambda:InvokeFunction", evidence: "its handlers, which cannot do without it"},

	// What AWS has declared since.
	{to: "ApiGatewayV2::Stage", reads: "apigateway:GET", evidence: laterSchema},
	{
		to: "CertificateManager::Certificate", stack: "route53:ChangeResourceRecordSets",
		reads: "acm:DescribeCertificate acm:ListTagsForCertificate", lists: "acm:ListCertificates", evidence: laterSchema,
	},
	{to: "CloudFront::Distribution", reads: "cloudfront:ListTagsForResource", evidence: laterSchema},
	{to: "Cognito::UserPool", reads: "kms:DescribeKey", evidence: laterSchema},
	{to: "DocDB::DBInstance", reads: "rds:DescribeDBInstances rds:ListTagsForResource", evidence: likeNeptune},
	{to: "DocDB::DBSubnetGroup", reads: "rds:DescribeDBSubnetGroups rds:ListTagsForResource", evidence: likeNeptune},
	{to: "DynamoDB::Table", reads: "dynamodb:DescribeTimeToLive", evidence: laterSchema},
	{to: "EC2::EC2Fleet", stack: "ec2:TerminateInstances", evidence: laterSchema},
	{
		to: "ElastiCache::CacheCluster ElastiCache::ReplicationGroup", evidence: laterSchema,
		stack: createLinkedRole + " " + logDelivery + " firehose:PutRecord* firehose:TagDeliveryStream logs:CreateLogStream logs:PutLogEvents " +
			"s3:GetObject",
		reads: "elasticache:DescribeCacheClusters elasticache:ListTagsForResource logs:DescribeLogGroups logs:GetLogDelivery",
	},
	{to: "EC2::VPC", reads: "ec2:DescribeVpcEncryptionControls", evidence: laterSchema},
	{to: "EC2::VPCEndpoint", reads: "ec2:DescribeVpcs", evidence: laterSchema},
	{to: "ElastiCache::ReplicationGroup", reads: "elasticache:DescribeReplicationGroups", evidence: laterSchema},
	{to: "ElasticLoadBalancingV2::Listener", reads: "elasticloadbalancing:DescribeTags", evidence: laterSchema},
	{to: "Events::Rule", reads: "events:ListTagsForResource", evidence: laterSchema},
	{to: "Kinesis::Stream", reads: "kinesis:ListTagsForResource", evidence: laterSchema},
	{to: "Lambda::Function", reads: "lambda:GetFunctionScalingConfig lambda:GetRuntimeManagementConfig", evidence: laterSchema},
	{to: "MSK::Topic", stack: "kafka-cluster:*Topic* kafka-cluster:Connect", evidence: laterSchema},
	{
		to: "Neptune::DBInstance", stack: createLinkedRole + " iam:ListRoles",
		reads: `ec2:DescribeAccountAttributes ec2:DescribeAvailabilityZones ec2:DescribeInternetGateways rds:DescribeDBInstances
			rds:ListTagsForResource`,
		evidence: laterSchema,
	},
	{to: "RDS::DBProxy", reads: "rds:ListTagsForResource", evidence: laterSchema},
	{to: "S3::Bucket", reads: "s3:GetBucketAbac", evidence: "recorded reads of a bucket show its AbacStatus"},
	{to: "SSM::Parameter", reads: "ssm:ListTagsForResource", evidence: laterSchema},
	{
		to: `AmazonMQ Athena Backup Batch BedrockAgentCore Cassandra Config DataSync DevOpsAgent EC2::SqlHaStandbyDetectedInstance
			ECR::RegistryScanningConfiguration ECS EVS Glue::Catalog GroundStation Lambda::CapacityProvider Lambda::NetworkConnector MSK
			MWAAServerless MediaConnect MediaLive NetworkFirewall NovaAct ODB ObservabilityAdmin Omics RDS RTBFabric SES
			SSM::MaintenanceWindowTask SecurityHub Timestream`,
		stack: createLinkedRole, evidence: laterSchema,
	},

	// What a service does as its caller, and its handlers do not declare.
	{to: "CloudFront", stack: "acm:DescribeCertificate acm:ListCertificates", policy: "CloudFrontFullAccess"},
	{to: "Cognito", linked: "email.cognito-idp", policy: "AmazonCognitoPowerUser"},
	{to: "DAX", linked: "dax", policy: "AmazonDynamoDBFullAccess"},
	{to: "DocDB Neptune", stack: createLinkedRole, linked: "rds", policy: "AmazonDocDBFullAccess"},
	{to: "EC2", linked: "spot spotfleet transitgateway", policy: "AmazonEC2FullAccess"},
	{to: "EC2", linked: "ec2fleet", policy: "AWSThinkboxAWSPortalAdminPolicy"},
	{
		to: "EFS", policy: "AmazonElasticFileSystemFullAccess",
		stack: "ec2:CreateNetworkInterface ec2:DeleteNetworkInterface ec2:ModifyNetworkInterfaceAttribute",
	},
	{to: "ElastiCache", stack: "ec2:CreateTags ec2:CreateVpcEndpoint", linked: "elasticache", policy: "AmazonElastiCacheFullAccess"},
	{
		to: "ElasticLoadBalancing ElasticLoadBalancingV2", stack: "ec2:GetSecurityGroupsForVpc", linked: "elasticloadbalancing",
		policy: "ElasticLoadBalancingFullAccess",
	},
	{to: "Lex", linked: "lexv2", policy: "AmazonLexFullAccess"},
	{to: "MSK", stack: "ec2:CreateTags ec2:CreateVpcEndpoint ec2:DeleteVpcEndpoints", policy: "AmazonMSKFullAccess"},
	{
		to: `Cognito::LogDeliveryConfiguration EC2::FlowLog EC2::VerifiedAccessInstance Evidently IVSChat KafkaConnect MSK NetworkFirewall
			OSIS Pipes RUM Route53Resolver VpcLattice WAFv2`,
		linked: "delivery.logs", policy: "AmazonMSKFullAccess",
	},
	{to: "Redshift RedshiftServerless", linked: "redshift", policy: "AmazonRedshiftFullAccess"},
	{to: "Elasticsearch Logs::Integration OpenSearchService", linked: "opensearchservice", policy: "CloudWatchOpenSearchDashboardsFullAccess"},
	{
		to: "Elasticsearch::Domain OpenSearchService::Domain", unmade: "opensearchservice",
		evidence: "a domain in a VPC fails with \"you must enable a service-linked role\": github.com/aws/copilot-cli/issues/3006",
	},
	{
		to: "ApiGateway ApiGatewayV2", linked: "ops.apigateway",
		evidence: "docs.aws.amazon.com/apigateway/latest/developerguide/using-service-linked-roles.html",
	},

	// What workloads need.
	{to: "ApiGateway ApiGatewayV2", workloads: "execute-api:*", policy: "AmazonAPIGatewayInvokeFullAccess"},
	{to: "ECS Batch", workloads: agentChannel, evidence: "ECS Exec: docs.aws.amazon.com/AmazonECS/latest/userguide/ecs-exec.html"},
	{to: "EKS", workloads: "eks-auth:*", policy: "AmazonEKSWorkerNodePolicy"},
	{to: "EKS", workloads: "ec2:CreateTags", policy: "AmazonEKS_CNI_Policy"},
	{to: "EKS ECS Batch", workloads: "ecr:BatchImportUpstreamImage", policy: "AmazonEC2ContainerRegistryPullOnly"},
	{
		// The policy's reads of parameters come only with SSMParameter.
		to: "IAM::InstanceProfile EKS::Nodegroup", policy: "AmazonSSMManagedInstanceCore",
		workloads: agentChannel + ` ec2messages:* ssm:DescribeAssociation ssm:DescribeDocument ssm:GetDeployablePatchSnapshotForInstance
			ssm:GetDocument ssm:GetManifest ssm:ListAssociations ssm:ListInstanceAssociations ssm:PutComplianceItems
			ssm:PutConfigurePackageResult ssm:PutInventory ssm:UpdateAssociationStatus ssm:UpdateInstanceAssociationStatus
			ssm:UpdateInstanceInformation`,
	},
	{to: "MSK", workloads: "kafka-cluster:*", policy: "AWSMSKReplicatorExecutionRole"},
	{to: "Neptune", workloads: "neptune-db:*", policy: "NeptuneFullAccess"},
	{to: "RDS", workloads: "rds-data:*", policy: "AmazonRDSDataFullAccess"},
	{
		to: "RDS", workloads: "rds-db:* secretsmanager:DescribeSecret secretsmanager:GetSecretValue",
		evidence: "a grant on a database is a login, or a read of its secret",
	},
	{
		to: "StepFunctions", workloads: "events:DescribeRule events:PutRule events:PutTargets",
		on: arn("events", "rule/StepFunctionsGetEventsFor*"), evidence: "the policies of public state machines that have a .sync task",
	},

	// What the first release had beside all that.
	{to: "ApiGateway ApiGatewayV2 MSK", stack: logDelivery, evidence: released},
	{to: "Batch", reads: "batch:ListTagsForResource", evidence: released},
	{to: "Cognito", reads: "cognito-idp:ListTagsForResource", evidence: released},
	{to: "DocDB RDS", stack: "secretsmanager:CreateSecret secretsmanager:RotateSecret secretsmanager:TagResource", evidence: released},
	{to: "DocDB Neptune RDS", reads: "rds:DescribeDBInstances rds:ListTagsForResource", evidence: released},
	{to: "DynamoDB", stack: "application-autoscaling:*", reads: "application-autoscaling:Describe*", evidence: released},
	{to: "ECS", reads: "ecs:ListTagsForResource", evidence: released},
	{to: "EFS", linked: "backup", reads: "elasticfilesystem:ListTagsForResource", evidence: released},
	{to: "EKS", linked: "eks-fargate eks-nodegroup", reads: "eks:List*", evidence: released},
	{to: "ElastiCache", stack: "ec2:DeleteVpcEndpoints", evidence: released},
	{to: "IAM::ManagedPolicy", reads: "iam:ListPolicyVersions", evidence: released},
	{to: "IAM::Role", stack: "iam:ListRoleTags", reads: "iam:ListRoleTags", evidence: released},
	{to: "IAM::User", reads: "iam:ListUserTags", evidence: released},
	{to: "Lambda", stack: "ec2:GetSecurityGroupsForVpc ecr:BatchGetImage ecr:GetDownloadUrlForLayer", evidence: released},
	{to: "MSK", reads: "kafka:ListTagsForResource", evidence: released},
	{to: "OpenSearchService", linked: "es", evidence: released},
	{to: "Route53", reads: "route53:GetHostedZone route53:ListResourceRecordSets", evidence: released},
	{to: "SQS", reads: "sqs:GetQueueAttributes sqs:GetQueueUrl", evidence: released},
	{to: "SSM", reads: "ssm:DescribeParameters", evidence: released},
	{to: "SecretsManager", reads: "secretsmanager:GetResourcePolicy", evidence: released},
	{to: "StepFunctions", workloads: logDelivery, evidence: released},
}

func additionsFor(kind catalog.Entry) []addition {
	names := []string{services.NameOf(kind.Type), strings.TrimPrefix(kind.Type, "AWS::")}
	if carriesSecret(kind) {
		names = append(names, withCompanionSecret)
	}
	var found []addition
	for _, a := range additions {
		if slices.ContainsFunc(strings.Fields(a.to), func(to string) bool { return slices.Contains(names, to) }) {
			found = append(found, a)
		}
	}
	return found
}

func carriesSecret(kind catalog.Entry) bool {
	t, known := catalog.ByKind(kind.Kind)
	return known && slices.ContainsFunc(t.Attributes, func(a catalog.Attribute) bool { return a.Sensitive })
}

package services

import (
	"maps"
	"sync"
)

// Formulas that many types share.
const (
	// Unlike a name as it was written, that in an ARN has the capitals that AWS keeps.
	inARN Formula = "{arn|last}"
	// An object that adopted its resource may have no spec.
	ackName Formula = "{spec.name} or " + inARN
	// ACK does not store what a reference resolves to.
	ackRestAPI Formula = "{spec.restAPIID} or {spec.restAPIRef>RestAPI>status.id}"
	ackAPI     Formula = "{spec.apiID} or {spec.apiRef>API>status.apiID}"
	ackCluster Formula = "{spec.clusterName} or {spec.clusterRef>Cluster>spec.name}"
)

// elsewhere is one table, and not a field in each service's file, since it follows the releases of four other projects.
//
// A field of Terraform's is an attribute. Upbound's kinds have the same in lower camel case, less the one that is their external
// name. A field of crossplane-contrib's is under status.atProvider or spec.forProvider, or is external-name. One of ACK's is a
// path from the object's root, or is arn. REF>KIND>FIELD is a field of the object that one of its references names.
var elsewhere = sync.OnceValue(func() map[string]Elsewhere {
	const id, arn, external Formula = "{id}", "{arn}", "{external-name}"
	ec2Tag := tf("aws_ec2_tag ec2/Tag", "{resource_id}").part()
	tableParts := append(
		tf("aws_dynamodb_contributor_insights dynamodb/ContributorInsights "+
			"aws_dynamodb_kinesis_streaming_destination dynamodb/KinesisStreamingDestination", "{table_name}"),
		tf("aws_dynamodb_resource_policy dynamodb/ResourcePolicy aws_dynamodb_tag dynamodb/Tag", "{resource_arn}")...).part()
	kafkaPolicy := tf("aws_msk_cluster_policy kafka/ClusterPolicy", "{cluster_arn}").unmanagedPart()
	table := map[string]Elsewhere{
		"AWS::ApiGateway::Deployment": are(
			tf("aws_api_gateway_deployment apigateway/Deployment", id, "{rest_api_id}"),
			ack("apigateway/Deployment", "{status.id}", ackRestAPI),
			contrib("apigateway/Deployment", id, "{restApiId}")),
		"AWS::ApiGateway::RestApi": are(
			tf("aws_api_gateway_rest_api apigateway/RestAPI", id),
			tf("aws_api_gateway_rest_api_policy apigateway/RestAPIPolicy", "{rest_api_id}").part(),
			ack("apigateway/RestAPI", "{status.id}"),
			contrib("apigateway/RestAPI", external)),
		"AWS::ApiGateway::Stage": are(
			tf("aws_api_gateway_stage apigateway/Stage", "{rest_api_id}", "{stage_name}"),
			tf("aws_api_gateway_method_settings apigateway/MethodSettings", "{rest_api_id}|{stage_name}").part(),
			ack("apigateway/Stage", ackRestAPI, "{spec.stageName}"),
			contrib("apigateway/Stage", "{restApiId}", "{stageName}")),
		"AWS::ApiGatewayV2::Api": are(
			tf("aws_apigatewayv2_api apigatewayv2/API", id),
			ack("apigatewayv2/API", "{status.apiID}"),
			contrib("apigatewayv2/API", external)),
		"AWS::ApiGatewayV2::Integration": are(
			tf("aws_apigatewayv2_integration apigatewayv2/Integration", "{api_id}", id),
			ack("apigatewayv2/Integration", ackAPI, "{status.integrationID}"),
			contrib("apigatewayv2/Integration", "{apiId}", external)),
		"AWS::ApiGatewayV2::Route": are(
			tf("aws_apigatewayv2_route apigatewayv2/Route", "{api_id}", id),
			ack("apigatewayv2/Route", ackAPI, "{status.routeID}"),
			contrib("apigatewayv2/Route", "{apiId}", external)),
		"AWS::ApiGatewayV2::Stage": are(
			tf("aws_apigatewayv2_stage apigatewayv2/Stage", "{api_id}", id),
			ack("apigatewayv2/Stage", ackAPI, "{spec.stageName}"),
			contrib("apigatewayv2/Stage", "{apiId}", external)),

		"AWS::Batch::ComputeEnvironment": are(
			tf("aws_batch_compute_environment batch/ComputeEnvironment", arn),
			contrib("batch/ComputeEnvironment", "{computeEnvironmentARN}")).lacking(ACK),
		"AWS::Batch::JobDefinition": are(
			tf("aws_batch_job_definition batch/JobDefinition", "{name}"),
			contrib("batch/JobDefinition", external)).lacking(ACK),
		"AWS::Batch::JobQueue": are(
			tf("aws_batch_job_queue batch/JobQueue", arn),
			contrib("batch/JobQueue", "{jobQueueARN}")).lacking(ACK),

		"AWS::CertificateManager::Certificate": are(
			tf("aws_acm_certificate acm/Certificate", arn),
			tf("aws_acm_certificate_validation acm/CertificateValidation", "{certificate_arn}").part(),
			ack("acm/Certificate", arn),
			contrib("acm/Certificate", external)),
		"AWS::CloudFront::Distribution": are(
			tf("aws_cloudfront_distribution cloudfront/Distribution", id),
			ack("cloudfront/Distribution", "{status.id}"),
			contrib("cloudfront/Distribution", external)),
		"AWS::CloudFront::OriginAccessControl": are(
			tf("aws_cloudfront_origin_access_control cloudfront/OriginAccessControl", id),
			ack("cloudfront/OriginAccessControl", "{status.id}"),
			contrib("cloudfront/OriginAccessControl", external)),
		"AWS::CloudWatch::Alarm": are(
			tf("aws_cloudwatch_metric_alarm cloudwatch/MetricAlarm", id),
			ack("cloudwatch/MetricAlarm", "{spec.name}")).lacking(Contrib),
		"AWS::Cognito::UserPool": are(
			tf("aws_cognito_user_pool cognitoidp/UserPool", id),
			ack("cognitoidentityprovider/UserPool", "{status.id}"),
			contrib("cognitoidentityprovider/UserPool", external)),
		"AWS::Cognito::UserPoolClient": are(
			tf("aws_cognito_user_pool_client cognitoidp/UserPoolClient", "{user_pool_id}", "{id|last}"),
			contrib("cognitoidentityprovider/UserPoolClient", "{userPoolId}", external)).lacking(ACK),

		"AWS::DocDB::DBCluster": are(
			tf("aws_docdb_cluster docdb/Cluster"), ack("documentdb/DBCluster"), contrib("docdb/DBCluster")).noImport(),
		"AWS::DocDB::DBInstance": are(
			tf("aws_docdb_cluster_instance docdb/ClusterInstance", id),
			ack("documentdb/DBInstance", inARN+" or {spec.dbInstanceIdentifier}"),
			contrib("docdb/DBInstance", external)),
		"AWS::DocDB::DBSubnetGroup": are(
			tf("aws_docdb_subnet_group docdb/SubnetGroup", id),
			ack("documentdb/DBSubnetGroup", inARN+" or {spec.name}"),
			contrib("docdb/DBSubnetGroup", external)),

		// What the others call a global table is the version of 2017, which CloudFormation lacks.
		"AWS::DynamoDB::GlobalTable": are(
			tf("aws_dynamodb_table dynamodb/Table", id).when("replica"), tableParts,
			ack("dynamodb/Table", "{spec.tableName}").when("spec.tableReplicas")).lacking(Contrib),
		"AWS::DynamoDB::Table": are(
			tf("aws_dynamodb_table dynamodb/Table", id), tableParts,
			ack("dynamodb/Table", "{spec.tableName}"),
			contrib("dynamodb/Table", external)),

		"AWS::EC2::EC2Fleet": are(tf("aws_ec2_fleet ec2/Fleet", id), ec2Tag).lacking(ACK, Contrib),
		"AWS::EC2::LaunchTemplate": are(
			tf("aws_launch_template ec2/LaunchTemplate", id), ec2Tag,
			ack("ec2/LaunchTemplate", "{status.id}"),
			contrib("ec2/LaunchTemplate", "{launchTemplate.launchTemplateID}"),
			contrib("ec2/LaunchTemplateVersion", "{launchTemplateId} or {launchTemplateName}").part()),
		"AWS::EC2::SecurityGroup": are(
			tf("aws_security_group ec2/SecurityGroup", id), ec2Tag,
			tf("aws_security_group_rule ec2/SecurityGroupRule aws_vpc_security_group_ingress_rule ec2/SecurityGroupIngressRule "+
				"aws_vpc_security_group_egress_rule ec2/SecurityGroupEgressRule", "{security_group_id}").part(),
			ack("ec2/SecurityGroup", "{status.id}"),
			contrib("ec2/SecurityGroup", "{securityGroupID} or {external-name|last}"),
			contrib("ec2/SecurityGroupRule", "{securityGroupId}").part()),
		"AWS::EC2::SecurityGroupEgress": are(
			tf("aws_vpc_security_group_egress_rule ec2/SecurityGroupEgressRule", id),
			tf("aws_security_group_rule ec2/SecurityGroupRule", "{security_group_rule_id}").when("type=egress"),
			contrib("ec2/SecurityGroupRule", external).when("type=egress")).lacking(ACK),
		"AWS::EC2::SecurityGroupIngress": are(
			tf("aws_vpc_security_group_ingress_rule ec2/SecurityGroupIngressRule", id),
			tf("aws_security_group_rule ec2/SecurityGroupRule", "{security_group_rule_id}").when("type=ingress"),
			contrib("ec2/SecurityGroupRule", external).when("type=ingress")).lacking(ACK),
		"AWS::EC2::Subnet": are(
			tf("aws_subnet ec2/Subnet", id), ec2Tag, ack("ec2/Subnet", "{status.subnetID}"), contrib("ec2/Subnet", external)),
		"AWS::EC2::VPC": are(
			tf("aws_vpc ec2/VPC", id), ec2Tag, ack("ec2/VPC", "{status.vpcID}"), contrib("ec2/VPC", external)),
		"AWS::EC2::VPCEndpoint": are(
			tf("aws_vpc_endpoint ec2/VPCEndpoint", id), ec2Tag,
			tf("aws_vpc_endpoint_policy aws_vpc_endpoint_private_dns "+
				"aws_vpc_endpoint_route_table_association ec2/VPCEndpointRouteTableAssociation "+
				"aws_vpc_endpoint_security_group_association ec2/VPCEndpointSecurityGroupAssociation "+
				"aws_vpc_endpoint_subnet_association ec2/VPCEndpointSubnetAssociation", "{vpc_endpoint_id}").part(),
			ack("ec2/VPCEndpoint", "{status.vpcEndpointID}"),
			contrib("ec2/VPCEndpoint", external)),
		"AWS::EC2::VPCEndpointService": are(
			tf("aws_vpc_endpoint_service ec2/VPCEndpointService", id), ec2Tag,
			ack("ec2/VPCEndpointServiceConfiguration", "{status.serviceID}"),
			contrib("ec2/VPCEndpointServiceConfiguration", external)),
		"AWS::EC2::VPCEndpointServicePermissions": are(
			tf("aws_vpc_endpoint_service_allowed_principal ec2/VPCEndpointServiceAllowedPrincipal", "{vpc_endpoint_service_id}"),
			tf("aws_vpc_endpoint_service ec2/VPCEndpointService", id).when("allowed_principals").beside(),
			ack("ec2/VPCEndpointServiceConfiguration", "{status.serviceID}").when("spec.allowedPrincipals").beside()).lacking(Contrib),

		"AWS::ECR::Repository": are(
			tf("aws_ecr_repository ecr/Repository", id),
			tf("aws_ecr_lifecycle_policy ecr/LifecyclePolicy aws_ecr_repository_policy ecr/RepositoryPolicy", "{repository}").part(),
			ack("ecr/Repository", "{spec.name}"),
			contrib("ecr/Repository", external),
			contrib("ecr/LifecyclePolicy", "{repositoryName}").part(),
			contrib("ecr/RepositoryPolicy", "{repositoryName}").part()),
		"AWS::ECS::Cluster": are(
			tf("aws_ecs_cluster ecs/Cluster", inARN),
			tf("aws_ecs_cluster_capacity_providers ecs/ClusterCapacityProviders", "{cluster_name}").part(),
			ack("ecs/Cluster", ackName),
			contrib("ecs/Cluster", "{clusterARN|last}")),
		"AWS::ECS::Service": are(
			tf("aws_ecs_service ecs/Service", "{arn} or {id}", "{cluster}"),
			ack("ecs/Service", arn, "{status.clusterARN} or {spec.cluster}"),
			contrib("ecs/Service", "{serviceARN}", "{clusterARN}")),
		"AWS::ECS::TaskDefinition": are(
			tf("aws_ecs_task_definition ecs/TaskDefinition", arn),
			ack("ecs/TaskDefinition", arn),
			contrib("ecs/TaskDefinition", external),
			contrib("ecs/TaskDefinitionFamily", "{taskDefinition.taskDefinitionARN}")),

		"AWS::EFS::AccessPoint": are(
			tf("aws_efs_access_point efs/AccessPoint", id),
			ack("efs/AccessPoint", "{status.accessPointID}"),
			contrib("efs/AccessPoint", external)),
		"AWS::EFS::FileSystem": are(
			tf("aws_efs_file_system efs/FileSystem", id),
			tf("aws_efs_backup_policy efs/BackupPolicy aws_efs_file_system_policy efs/FileSystemPolicy", "{file_system_id}").part(),
			tf("aws_efs_replication_configuration efs/ReplicationConfiguration", "{source_file_system_id}").part(),
			ack("efs/FileSystem", "{status.fileSystemID}"),
			contrib("efs/FileSystem", external)),
		"AWS::EFS::MountTarget": are(
			tf("aws_efs_mount_target efs/MountTarget", id),
			ack("efs/MountTarget", "{status.mountTargetID}"),
			contrib("efs/MountTarget", external)),

		"AWS::EKS::Cluster": are(
			tf("aws_eks_cluster eks/Cluster", id), ack("eks/Cluster", ackName), contrib("eks/Cluster", external)),
		"AWS::EKS::FargateProfile": are(
			tf("aws_eks_fargate_profile eks/FargateProfile", "{cluster_name}", "{id|last}"),
			ack("eks/FargateProfile", ackCluster, "{spec.name}"),
			contrib("eks/FargateProfile", "{clusterName}", external)),
		"AWS::EKS::Nodegroup": are(
			tf("aws_eks_node_group eks/NodeGroup", "{cluster_name}/{id|last}"),
			ack("eks/Nodegroup", "{spec.clusterName}/{spec.name} or {spec.clusterRef>Cluster>spec.name}/{spec.name}"),
			contrib("eks/NodeGroup", "{clusterName}/{external-name}")),

		"AWS::ElastiCache::CacheCluster": are(
			tf("aws_elasticache_cluster elasticache/Cluster", id),
			ack("elasticache/CacheCluster", inARN+" or {spec.cacheClusterID}"),
			contrib("cache/CacheCluster", external)),
		"AWS::ElastiCache::ReplicationGroup": are(
			tf("aws_elasticache_replication_group elasticache/ReplicationGroup", id),
			ack("elasticache/ReplicationGroup", inARN+" or {spec.replicationGroupID}"),
			contrib("cache/ReplicationGroup", external)),
		"AWS::ElastiCache::ServerlessCache": are(
			tf("aws_elasticache_serverless_cache elasticache/ServerlessCache", id),
			ack("elasticache/ServerlessCache", inARN+" or {spec.serverlessCacheName}")).lacking(Contrib),
		"AWS::ElastiCache::SubnetGroup": are(
			tf("aws_elasticache_subnet_group elasticache/SubnetGroup", id),
			ack("elasticache/CacheSubnetGroup", inARN+" or {spec.cacheSubnetGroupName}"),
			contrib("cache/CacheSubnetGroup", external)),
		"AWS::ElastiCache::User": are(
			tf("aws_elasticache_user elasticache/User", id), ack("elasticache/User", inARN+" or {spec.userID}")).lacking(Contrib),
		"AWS::ElastiCache::UserGroup": are(
			tf("aws_elasticache_user_group elasticache/UserGroup", id),
			tf("aws_elasticache_user_group_association", "{user_group_id}").part(),
			ack("elasticache/UserGroup", inARN+" or {spec.userGroupID}")).lacking(Contrib),

		"AWS::ElasticLoadBalancingV2::Listener": are(
			tf("aws_lb_listener aws_alb_listener elbv2/LBListener", arn), ack("elbv2/Listener", arn), contrib("elbv2/Listener", external)),
		"AWS::ElasticLoadBalancingV2::LoadBalancer": are(
			tf("aws_lb aws_alb elbv2/LB", arn), ack("elbv2/LoadBalancer", arn), contrib("elbv2/LoadBalancer", external)),
		"AWS::ElasticLoadBalancingV2::TargetGroup": are(
			tf("aws_lb_target_group aws_alb_target_group elbv2/LBTargetGroup", arn),
			tf("aws_lb_target_group_attachment aws_alb_target_group_attachment elbv2/LBTargetGroupAttachment", "{target_group_arn}").part(),
			ack("elbv2/TargetGroup", arn),
			contrib("elbv2/TargetGroup", external),
			contrib("elbv2/Target", "{targetGroupArn}").part()),

		"AWS::Events::EventBus": are(
			tf("aws_cloudwatch_event_bus cloudwatchevents/Bus", id),
			tf("aws_cloudwatch_event_bus_policy cloudwatchevents/BusPolicy "+
				"aws_cloudwatch_event_permission cloudwatchevents/Permission", "{event_bus_name}").part(),
			ack("eventbridge/EventBus", ackName)).lacking(Contrib),
		"AWS::Events::Rule": are(
			tf("aws_cloudwatch_event_rule cloudwatchevents/Rule", arn),
			tf("aws_cloudwatch_event_target cloudwatchevents/Target",
				"{event_bus_name}/{rule} or {event_bus_name|last}/{rule} or {rule}").part(),
			ack("eventbridge/Rule", arn)).lacking(Contrib),

		"AWS::IAM::InstanceProfile": are(
			tf("aws_iam_instance_profile iam/InstanceProfile", id),
			ack("iam/InstanceProfile", ackName),
			contrib("iam/InstanceProfile", external)),
		"AWS::IAM::ManagedPolicy": are(tf("aws_iam_policy iam/Policy", arn), ack("iam/Policy", arn), contrib("iam/Policy", arn)),
		"AWS::IAM::Role": are(
			tf("aws_iam_role iam/Role", id),
			tf("aws_iam_role_policy iam/RolePolicy aws_iam_role_policy_attachment iam/RolePolicyAttachment", "{role}").part(),
			tf("aws_iam_role_policies_exclusive aws_iam_role_policy_attachments_exclusive", "{role_name}").part(),
			ack("iam/Role", ackName),
			contrib("iam/Role", external),
			contrib("iam/RolePolicy", "{roleName}").part(),
			contrib("iam/RolePolicyAttachment", "{roleName}").part()),
		"AWS::IAM::RolePolicy": are(
			tf("aws_iam_role_policy iam/RolePolicy", "{id|last}", "{role}"),
			contrib("iam/RolePolicy", external, "{roleName}")).lacking(ACK),

		"AWS::KMS::Alias": are(
			tf("aws_kms_alias kms/Alias", "alias/{id|without alias/}"),
			ack("kms/Alias", "alias/{spec.name|without alias/}"),
			contrib("kms/Alias", "alias/{external-name}")),
		"AWS::KMS::Key": are(
			tf("aws_kms_key kms/Key aws_kms_external_key kms/ExternalKey", inARN),
			tf("aws_kms_key_policy", "{key_id}").part(),
			ack("kms/Key", "{status.keyID}"),
			contrib("kms/Key", "{external-name|last}")),
		"AWS::Kinesis::Stream": are(
			tf("aws_kinesis_stream kinesis/Stream", inARN),
			tf("aws_kinesis_resource_policy", "{resource_arn}").unmanagedPart(),
			ack("kinesis/Stream", ackName),
			contrib("kinesis/Stream", external)),

		"AWS::Lambda::EventSourceMapping": are(
			tf("aws_lambda_event_source_mapping lambda/EventSourceMapping", id),
			ack("lambda/EventSourceMapping", "{status.uuid}")).lacking(Contrib),
		"AWS::Lambda::Function": are(
			tf("aws_lambda_function lambda/Function", inARN),
			tf("aws_lambda_function_recursion_config aws_lambda_runtime_management_config lambda/RuntimeManagementConfig",
				"{function_name}").part(),
			tf("aws_lambda_function_event_invoke_config lambda/FunctionEventInvokeConfig", "{function_name}").unmanagedPart(),
			ack("lambda/Function", ackName),
			contrib("lambda/Function", external)),
		"AWS::Lambda::Permission": are(
			tf("aws_lambda_permission lambda/Permission", "{function_name}:{qualifier} or {function_name}", "{statement_id} or {id}"),
			ackHolds("lambda/Alias", "spec.permissions"),
			contrib("lambda/Permission", "{functionName}", external)).lacking(ACK),
		"AWS::Logs::LogGroup": are(
			tf("aws_cloudwatch_log_group cloudwatchlogs/Group", id),
			tf("aws_cloudwatch_log_data_protection_policy aws_cloudwatch_log_index_policy", "{log_group_name}").part(),
			ack("cloudwatchlogs/LogGroup", "{spec.name}"),
			contrib("cloudwatchlogs/LogGroup", "{logGroupName}")),

		"AWS::MSK::Cluster": are(
			tf("aws_msk_cluster kafka/Cluster", arn), kafkaPolicy,
			tf("aws_msk_scram_secret_association kafka/ScramSecretAssociation "+
				"aws_msk_single_scram_secret_association kafka/SingleScramSecretAssociation", "{cluster_arn}").unmanagedPart(),
			ack("kafka/Cluster", arn),
			ack("kafka/ServerlessCluster", arn).when("spec.provisioned"),
			contrib("kafka/Cluster", external)),
		"AWS::MSK::ServerlessCluster": are(
			tf("aws_msk_serverless_cluster kafka/ServerlessCluster", arn), kafkaPolicy,
			ack("kafka/ServerlessCluster", arn)).lacking(Contrib),

		"AWS::Neptune::DBCluster": are(
			tf("aws_neptune_cluster neptune/Cluster", id), contrib("neptune/DBCluster", external)).lacking(ACK),
		"AWS::Neptune::DBInstance":    are(tf("aws_neptune_cluster_instance neptune/ClusterInstance", id)).lacking(ACK, Contrib),
		"AWS::Neptune::DBSubnetGroup": are(tf("aws_neptune_subnet_group neptune/SubnetGroup", id)).lacking(ACK, Contrib),
		"AWS::OpenSearchService::Domain": are(
			tf("aws_opensearch_domain opensearch/Domain aws_elasticsearch_domain elasticsearch/Domain", inARN),
			tf("aws_opensearch_domain_policy opensearch/DomainPolicy aws_elasticsearch_domain_policy elasticsearch/DomainPolicy "+
				"aws_opensearch_domain_saml_options opensearch/DomainSAMLOptions "+
				"aws_elasticsearch_domain_saml_options elasticsearch/DomainSAMLOptions", "{domain_name} or {id}").part(),
			ack("opensearchservice/Domain", ackName),
			contrib("opensearchservice/Domain", external)),

		"AWS::RDS::DBCluster": are(
			tf("aws_rds_cluster rds/Cluster", inARN),
			tf("aws_rds_cluster_role_association rds/ClusterRoleAssociation", "{db_cluster_identifier}").part(),
			ack("rds/DBCluster", inARN+" or {spec.dbClusterIdentifier}"),
			contrib("rds/DBCluster", external)),
		"AWS::RDS::DBClusterParameterGroup": are(
			tf("aws_rds_cluster_parameter_group rds/ClusterParameterGroup", id),
			ack("rds/DBClusterParameterGroup", inARN+" or {spec.name}"),
			contrib("rds/DBClusterParameterGroup", external)),
		// Since version 5 of Terraform's provider, an instance's id is not its identifier.
		"AWS::RDS::DBInstance": are(
			tf("aws_db_instance rds/Instance aws_rds_cluster_instance rds/ClusterInstance", inARN),
			tf("aws_db_instance_role_association rds/InstanceRoleAssociation", "{db_instance_identifier}").part(),
			ack("rds/DBInstance", inARN+" or {spec.dbInstanceIdentifier}"),
			contrib("rds/DBInstance", external),
			contrib("database/RDSInstance", external),
			contrib("rds/DBInstanceRoleAssociation", "{dbInstanceIdentifier}").part()),
		"AWS::RDS::DBParameterGroup": are(
			tf("aws_db_parameter_group rds/ParameterGroup", id),
			ack("rds/DBParameterGroup", inARN+" or {spec.name}"),
			contrib("rds/DBParameterGroup", external)),
		"AWS::RDS::DBProxy": are(tf("aws_db_proxy rds/Proxy", id), ack("rds/DBProxy", "{spec.name}")).lacking(Contrib),
		"AWS::RDS::DBProxyTargetGroup": are(
			tf("aws_db_proxy_default_target_group rds/ProxyDefaultTargetGroup", arn),
			tf("aws_db_proxy_target rds/ProxyTarget", "{db_proxy_name}").part()).lacking(ACK, Contrib),
		"AWS::RDS::DBSubnetGroup": are(
			tf("aws_db_subnet_group rds/SubnetGroup", id),
			ack("rds/DBSubnetGroup", inARN+" or {spec.name}"),
			contrib("database/DBSubnetGroup", external)),

		"AWS::Route53::HealthCheck": are(
			tf("aws_route53_health_check route53/HealthCheck", id), ack("route53/HealthCheck", "{status.id}")).lacking(Contrib),
		"AWS::Route53::HostedZone": are(
			tf("aws_route53_zone route53/Zone", "{id|last}"),
			tf("aws_route53_query_log route53/QueryLog aws_route53_zone_association route53/ZoneAssociation", "{zone_id}").part(),
			ack("route53/HostedZone", "{status.id|last}"),
			contrib("route53/HostedZone", "{external-name|last}")),
		"AWS::Route53::RecordSet": are(
			tf("aws_route53_record route53/Record"), ack("route53/RecordSet"), contrib("route53/ResourceRecordSet")).noImport(),

		"AWS::S3::Bucket": are(
			tf("aws_s3_bucket s3/Bucket", id),
			tf(`aws_s3_bucket_abac s3/BucketAbac
				aws_s3_bucket_accelerate_configuration s3/BucketAccelerateConfiguration
				aws_s3_bucket_analytics_configuration s3/BucketAnalyticsConfiguration
				aws_s3_bucket_cors_configuration s3/BucketCorsConfiguration
				aws_s3_bucket_intelligent_tiering_configuration s3/BucketIntelligentTieringConfiguration
				aws_s3_bucket_inventory s3/BucketInventory
				aws_s3_bucket_lifecycle_configuration s3/BucketLifecycleConfiguration
				aws_s3_bucket_logging s3/BucketLogging
				aws_s3_bucket_metadata_configuration
				aws_s3_bucket_metric s3/BucketMetric
				aws_s3_bucket_notification s3/BucketNotification
				aws_s3_bucket_object_lock_configuration s3/BucketObjectLockConfiguration
				aws_s3_bucket_ownership_controls s3/BucketOwnershipControls
				aws_s3_bucket_public_access_block s3/BucketPublicAccessBlock
				aws_s3_bucket_replication_configuration s3/BucketReplicationConfiguration
				aws_s3_bucket_server_side_encryption_configuration s3/BucketServerSideEncryptionConfiguration
				aws_s3_bucket_versioning s3/BucketVersioning
				aws_s3_bucket_website_configuration s3/BucketWebsiteConfiguration`, "{bucket}").part(),
			tf("aws_s3_bucket_acl s3/BucketACL "+
				"aws_s3_bucket_request_payment_configuration s3/BucketRequestPaymentConfiguration", "{bucket}").unmanagedPart(),
			ack("s3/Bucket", ackName),
			contrib("s3/Bucket", external)),
		// The policy attribute of Terraform's bucket does not count: it shows the policy whoever owns it.
		"AWS::S3::BucketPolicy": are(
			tf("aws_s3_bucket_policy s3/BucketPolicy", "{bucket}"),
			ack("s3/Bucket", ackName).when("spec.policy").beside(),
			contrib("s3/Bucket", external).when("policy").beside(),
			contrib("s3/BucketPolicy", "{bucketName}")),

		"AWS::SNS::Subscription": are(
			tf("aws_sns_topic_subscription sns/TopicSubscription", arn), ack("sns/Subscription", arn), contrib("sns/Subscription", external)),
		"AWS::SNS::Topic": are(
			tf("aws_sns_topic sns/Topic", arn),
			tf("aws_sns_topic_data_protection_policy", arn).part(),
			tf("aws_sns_topic_policy sns/TopicPolicy", arn).unmanagedPart(),
			ack("sns/Topic", arn),
			contrib("sns/Topic", arn)),
		"AWS::SNS::TopicPolicy": are(
			tf("aws_sns_topic_policy sns/TopicPolicy"),
			ack("sns/Topic").when("spec.policy").beside(),
			contrib("sns/Topic").when("policy").beside()).noImport(),
		"AWS::SQS::Queue": are(
			tf("aws_sqs_queue sqs/Queue", id),
			tf("aws_sqs_queue_redrive_policy sqs/QueueRedrivePolicy "+
				"aws_sqs_queue_redrive_allow_policy sqs/QueueRedriveAllowPolicy", "{queue_url}").part(),
			tf("aws_sqs_queue_policy sqs/QueuePolicy", "{queue_url}").unmanagedPart(),
			ack("sqs/Queue", "{status.queueURL}"),
			contrib("sqs/Queue", "{url}")),
		"AWS::SQS::QueuePolicy": are(
			tf("aws_sqs_queue_policy sqs/QueuePolicy"),
			ack("sqs/Queue").when("spec.policy").beside(),
			contrib("sqs/Queue").when("policy").beside()).noImport(),

		"AWS::SSM::Parameter": are(tf("aws_ssm_parameter ssm/Parameter", id), ack("ssm/Parameter", "{spec.name}")).lacking(Contrib),
		"AWS::SecretsManager::RotationSchedule": are(
			tf("aws_secretsmanager_secret_rotation secretsmanager/SecretRotation", id)).lacking(ACK, Contrib),
		"AWS::SecretsManager::Secret": are(
			tf("aws_secretsmanager_secret secretsmanager/Secret", arn),
			tf("aws_secretsmanager_secret_version secretsmanager/SecretVersion", "{secret_id}").unmanagedPart(),
			tf("aws_secretsmanager_secret_policy secretsmanager/SecretPolicy", "{secret_arn}").unmanagedPart(),
			ack("secretsmanager/Secret", arn),
			contrib("secretsmanager/Secret", arn)),
		"AWS::StepFunctions::StateMachine": are(
			tf("aws_sfn_state_machine sfn/StateMachine", arn), ack("sfn/StateMachine", arn), contrib("sfn/StateMachine", external)),
	}
	maps.Copy(table, onlyInACK())
	return table
})

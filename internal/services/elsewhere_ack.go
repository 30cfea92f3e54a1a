package services

// onlyInACK goes on from elsewhere with the types that are known only as ACK has them. None is a default kind.
func onlyInACK() map[string]Elsewhere {
	const (
		arn         Formula = "{arn}"
		ackResource Formula = "{spec.resourceID} or {spec.resourceRef>Resource>status.id}"
		ackMethod   Formula = "{spec.restAPIID}|{spec.resourceID}|{spec.httpMethod} or " +
			"{spec.restAPIID}|{spec.resourceRef>Resource>status.id}|{spec.httpMethod} or " +
			"{spec.restAPIRef>RestAPI>status.id}|{spec.resourceID}|{spec.httpMethod} or " +
			"{spec.restAPIRef>RestAPI>status.id}|{spec.resourceRef>Resource>status.id}|{spec.httpMethod}"
	)
	return map[string]Elsewhere{
		"AWS::ApiGateway::ApiKey":     are(ack("apigateway/APIKey", "{status.id}")),
		"AWS::ApiGateway::Authorizer": are(ack("apigateway/Authorizer", ackRestAPI, "{status.id}")),
		"AWS::ApiGateway::Method": are(
			ack("apigateway/Method", ackRestAPI, ackResource, "{spec.httpMethod}"),
			ack("apigateway/Integration", ackMethod).part(),
			ack("apigateway/APIIntegrationResponse", ackMethod).part(),
			ack("apigateway/APIMethodResponse", ackMethod).part()),
		"AWS::ApiGateway::Resource": are(ack("apigateway/Resource", ackRestAPI, "{status.id}")),
		"AWS::ApiGateway::VpcLink":  are(ack("apigateway/VPCLink", "{status.id}")),

		"AWS::ApiGatewayV2::ApiMapping": are(
			ack("apigatewayv2/APIMapping", "{status.apiMappingID}", "{spec.domainName} or {spec.domainRef>DomainName>spec.domainName}")),
		"AWS::ApiGatewayV2::Authorizer": are(ack("apigatewayv2/Authorizer", "{status.authorizerID}", ackAPI)),
		"AWS::ApiGatewayV2::Deployment": are(ack("apigatewayv2/Deployment", ackAPI, "{status.deploymentID}")),
		"AWS::ApiGatewayV2::DomainName": are(ack("apigatewayv2/DomainName", "{spec.domainName}")),
		"AWS::ApiGatewayV2::VpcLink":    are(ack("apigatewayv2/VPCLink", "{status.vpcLinkID}")),

		"AWS::CloudFront::CachePolicy":           are(ack("cloudfront/CachePolicy", "{status.id}")),
		"AWS::CloudFront::ConnectionGroup":       are(ack("cloudfront/ConnectionGroup", "{status.id}")),
		"AWS::CloudFront::DistributionTenant":    are(ack("cloudfront/DistributionTenant", "{status.id}")),
		"AWS::CloudFront::Function":              are(ack("cloudfront/Function", arn)),
		"AWS::CloudFront::OriginRequestPolicy":   are(ack("cloudfront/OriginRequestPolicy", "{status.id}")),
		"AWS::CloudFront::ResponseHeadersPolicy": are(ack("cloudfront/ResponseHeadersPolicy", "{status.id}")),
		"AWS::CloudFront::VpcOrigin":             are(ack("cloudfront/VPCOrigin", "{status.id}")),

		"AWS::CloudWatch::Dashboard":    are(ack("cloudwatch/Dashboard", "{spec.dashboardName}")),
		"AWS::CloudWatch::MetricStream": are(ack("cloudwatch/MetricStream", "{spec.name}")),

		"AWS::EC2::CapacityReservation":         are(ack("ec2/CapacityReservation", "{status.capacityReservationID}")),
		"AWS::EC2::DHCPOptions":                 are(ack("ec2/DHCPOptions", "{status.dhcpOptionsID}")),
		"AWS::EC2::EIP":                         are(ack("ec2/ElasticIPAddress", "{status.publicIP}", "{status.allocationID}")),
		"AWS::EC2::EgressOnlyInternetGateway":   are(ack("ec2/EgressOnlyInternetGateway", "{status.id}")),
		"AWS::EC2::FlowLog":                     are(ack("ec2/FlowLog", "{status.flowLogID}")),
		"AWS::EC2::Instance":                    are(ack("ec2/Instance", "{status.instanceID}")),
		"AWS::EC2::InternetGateway":             are(ack("ec2/InternetGateway", "{status.internetGatewayID}")),
		"AWS::EC2::NatGateway":                  are(ack("ec2/NATGateway", "{status.natGatewayID}")),
		"AWS::EC2::NetworkAcl":                  are(ack("ec2/NetworkACL", "{status.id}")),
		"AWS::EC2::PrefixList":                  are(ack("ec2/ManagedPrefixList", "{status.id}")),
		"AWS::EC2::RouteTable":                  are(ack("ec2/RouteTable", "{status.routeTableID}")),
		"AWS::EC2::TransitGateway":              are(ack("ec2/TransitGateway", "{status.transitGatewayID}")),
		"AWS::EC2::TransitGatewayVpcAttachment": are(ack("ec2/TransitGatewayVPCAttachment", "{status.id}")),
		"AWS::EC2::VPCPeeringConnection":        are(ack("ec2/VPCPeeringConnection", "{status.vpcPeeringConnectionID}")),

		"AWS::ECR::PullThroughCacheRule":       are(ack("ecr/PullThroughCacheRule", "{spec.ecrRepositoryPrefix}")),
		"AWS::ECR::RepositoryCreationTemplate": are(ack("ecr/RepositoryCreationTemplate", "{spec.prefix}")),

		"AWS::EKS::AccessEntry": are(ack("eks/AccessEntry", "{spec.principalARN}", ackCluster)),
		"AWS::EKS::Addon":       are(ack("eks/Addon", ackCluster, "{spec.name}")),
		"AWS::EKS::Capability":  are(ack("eks/Capability", arn)),
		"AWS::EKS::IdentityProviderConfig": are(
			ack("eks/IdentityProviderConfig", "{spec.oidc.identityProviderConfigName}", ackCluster, "oidc")),
		"AWS::EKS::PodIdentityAssociation": are(ack("eks/PodIdentityAssociation", arn)),

		"AWS::ElastiCache::ParameterGroup": are(
			ack("elasticache/CacheParameterGroup", inARN+" or {spec.cacheParameterGroupName}")),
		"AWS::ElastiCache::ServerlessCacheSnapshot": are(ack("elasticache/ServerlessCacheSnapshot", arn)),
		"AWS::ElastiCache::Snapshot":                are(ack("elasticache/Snapshot", arn)),

		"AWS::ElasticLoadBalancingV2::ListenerRule": are(ack("elbv2/Rule", arn)),

		"AWS::Events::Archive":  are(ack("eventbridge/Archive", "{spec.name}")),
		"AWS::Events::Endpoint": are(ack("eventbridge/Endpoint", "{spec.name}")),

		"AWS::IAM::Group":             are(ack("iam/Group", ackName)),
		"AWS::IAM::OIDCProvider":      are(ack("iam/OpenIDConnectProvider", arn)),
		"AWS::IAM::ServiceLinkedRole": are(ack("iam/ServiceLinkedRole", "{status.roleName}")),
		"AWS::IAM::User":              are(ack("iam/User", ackName)),

		"AWS::Lambda::Alias":             are(ack("lambda/Alias", arn)),
		"AWS::Lambda::CodeSigningConfig": are(ack("lambda/CodeSigningConfig", arn)),
		"AWS::Lambda::LayerVersion":      are(ack("lambda/LayerVersion", arn)),
		"AWS::Lambda::Url":               are(ack("lambda/FunctionURLConfig", "{status.functionARN}")),
		"AWS::Lambda::Version":           are(ack("lambda/Version", "{status.functionARN}")),

		"AWS::MSK::Configuration": are(ack("kafka/Configuration", arn)),
		"AWS::MSK::VpcConnection": are(ack("kafka/VPCConnection", arn)),

		"AWS::RDS::ClusterSnapshot":   are(ack("rds/DBClusterSnapshot", arn)),
		"AWS::RDS::DBClusterEndpoint": are(ack("rds/DBClusterEndpoint", arn)),
		"AWS::RDS::DBSnapshot":        are(ack("rds/DBSnapshot", arn)),
		"AWS::RDS::GlobalCluster":     are(ack("rds/GlobalCluster", inARN+" or {spec.globalClusterIdentifier}")),

		"AWS::SSM::Document":         are(ack("ssm/Document", "{spec.name}")),
		"AWS::SSM::PatchBaseline":    are(ack("ssm/PatchBaseline", "{status.baselineID}")),
		"AWS::SSM::ResourceDataSync": are(ack("ssm/ResourceDataSync", "{spec.syncName}")),

		"AWS::StepFunctions::Activity":          are(ack("sfn/Activity", arn)),
		"AWS::StepFunctions::StateMachineAlias": are(ack("sfn/StateMachineAlias", arn)),

		// CloudFormation has a resource for each of these, where ACK has a field of another.
		"AWS::EC2::GatewayRouteTableAssociation": are(ackHolds("ec2/InternetGateway", "spec.routeTables", "spec.routeTableRefs")),
		"AWS::EC2::NetworkAclEntry":              are(ackHolds("ec2/NetworkACL", "spec.entries")),
		"AWS::EC2::Route":                        are(ackHolds("ec2/RouteTable", "spec.routes")),
		"AWS::EC2::SubnetNetworkAclAssociation":  are(ackHolds("ec2/NetworkACL", "spec.associations")),
		"AWS::EC2::SubnetRouteTableAssociation":  are(ackHolds("ec2/Subnet", "spec.routeTables", "spec.routeTableRefs")),
		"AWS::EC2::VPCDHCPOptionsAssociation":    are(ackHolds("ec2/DHCPOptions", "spec.vpc", "spec.vpcRefs")),
		"AWS::EC2::VPCGatewayAttachment":         are(ackHolds("ec2/InternetGateway", "spec.vpc", "spec.vpcRef")),
		"AWS::Lambda::EventInvokeConfig": are(
			ackHolds("lambda/Alias", "spec.functionEventInvokeConfig"),
			ackHolds("lambda/Function", "spec.functionEventInvokeConfig"),
			ackHolds("lambda/Version", "spec.functionEventInvokeConfig")),
		"AWS::Logs::SubscriptionFilter": are(ackHolds("cloudwatchlogs/LogGroup", "spec.subscriptionFilters")),
	}
}

package shape

import (
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/cfn/cfntest/internal/template"
)

// lacks reports whether the type has an attribute which this configuration does not.
func (i Instance) lacks(attribute string) bool {
	group, _, _ := strings.Cut(attribute, ".")
	unset := func(path string) bool { return template.At(i.Properties, path) == nil }
	engine := strings.ToLower(i.text("Engine"))
	switch strings.TrimPrefix(i.Type, "AWS::") + " " + group {
	case "DynamoDB::Table StreamArn", "DynamoDB::GlobalTable StreamArn":
		return unset("StreamSpecification")
	case "RDS::DBInstance MasterUserSecret", "RDS::DBCluster MasterUserSecret", "Redshift::Cluster MasterPasswordSecretArn":
		return i.text("ManageMasterUserPassword") != "true" && i.text("ManageMasterPassword") != "true"
	case "RDS::DBInstance ListenerEndpoint":
		return !strings.HasPrefix(engine, "sqlserver") || i.text("MultiAZ") != "true"
	case "RDS::DBCluster ReadEndpoint":
		return i.text("EngineMode") == "serverless"
	case "ElastiCache::ReplicationGroup ConfigurationEndPoint":
		return !i.clusterMode()
	case "ElastiCache::ReplicationGroup PrimaryEndPoint", "ElastiCache::ReplicationGroup ReaderEndPoint",
		"ElastiCache::ReplicationGroup ReadEndPoint":
		return i.clusterMode()
	case "ElastiCache::CacheCluster ConfigurationEndpoint":
		return engine != "memcached"
	case "ElastiCache::CacheCluster RedisEndpoint":
		return engine == "memcached"
	case "Cognito::UserPoolClient ClientSecret":
		return i.text("GenerateSecret") != "true"
	case "OpenSearchService::Domain DomainEndpointV2":
		return i.text("IPAddressType") != "dualstack"
	case "EKS::Cluster EncryptionConfigKeyArn":
		return unset("EncryptionConfig")
	case "EKS::Cluster KubernetesNetworkConfig":
		return i.text("KubernetesNetworkConfig.IpFamily") != "ipv6"
	case "EC2::VPCEndpoint DnsEntries", "EC2::VPCEndpoint NetworkInterfaceIds":
		return unset("VpcEndpointType") || i.text("VpcEndpointType") == "Gateway"
	case "EC2::VPCEndpointService PrivateDnsNameConfiguration":
		return unset("PrivateDnsName")
	case "Route53::HostedZone NameServers":
		return !unset("VPCs")
	case "S3::Bucket MetadataTableConfiguration", "S3::Bucket MetadataConfiguration":
		return unset(group)
	case "Lambda::Function SnapStartResponse":
		return unset("SnapStart")
	}
	return false
}

func (i Instance) clusterMode() bool {
	if mode := strings.ToLower(i.text("ClusterMode")); mode != "" {
		return mode == "enabled"
	}
	shards, _ := strconv.Atoi(i.text("NumNodeGroups")) // Unset is 0.
	return shards > 1 || len(template.List(i.Properties["NodeGroupConfiguration"])) > 1 ||
		strings.HasSuffix(i.text("CacheParameterGroupName"), ".cluster.on")
}

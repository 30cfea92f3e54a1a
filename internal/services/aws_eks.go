package services

import "time"

// TypeCluster is the type of a Kubernetes cluster.
const TypeCluster = "AWS::EKS::Cluster"

var byClusterName = []string{"ClusterName"}

var awsEKS = Service{
	Name: "EKS",
	Types: map[string]*Type{
		"AWS::EKS::Cluster": {
			Default: true, Live: kubernetesClusterLive,
			Pace: 10 * time.Minute,
			Outputs: []Output{
				fromRef("clusterName"),
				fromAttribute("endpoint", "Endpoint"),
				fromAttribute("certificateAuthorityData", "CertificateAuthorityData"),
				fromAttribute("clusterSecurityGroupId", "ClusterSecurityGroupId"),
				fromAttribute("openIdConnectIssuerUrl", "OpenIdConnectIssuerUrl").
					onlyIf("without outpostConfig", isUnset("OutpostConfig")),
			},
			Protection: Protection{Switch: flag("DeletionProtection"), HoldsData: true},
			Checks:     []Check{eksName("Name", 100)},
		},
		"AWS::EKS::FargateProfile": {
			Default: true, Live: fargateProfileLive, Pace: 3 * time.Minute,
			Guard:  Guard{Enters: byClusterName},
			Checks: []Check{eksName("FargateProfileName", 100)},

			ListedWithin: &Parent{"AWS::EKS::Cluster", "ClusterName"},
		},
		"AWS::EKS::Nodegroup": {
			PlainTagKeys: true,
			Guard:        Guard{Enters: byClusterName},
			Default:      true, Live: nodegroupLive,
			Pace:        3 * time.Minute,
			Outputs:     []Output{fromAttribute("nodegroupName", "NodegroupName")},
			Checks:      []Check{eksName("NodegroupName", 63)},
			Replacement: Replacement{Name: "NodegroupName", NameScope: []string{"ClusterName"}},

			ListedWithin: &Parent{"AWS::EKS::Cluster", "ClusterName"},
		},
		// This and an identity provider would make a tenant an administrator of a cluster, and so of its Accounts.
		"AWS::EKS::AccessEntry":            {Guard: Guard{Unbounded: true}},
		"AWS::EKS::IdentityProviderConfig": {Guard: Guard{Unbounded: true}},
		"AWS::EKS::Addon":                  {Guard: Guard{Enters: byClusterName}},
		"AWS::EKS::Capability":             {Guard: Guard{Enters: byClusterName}},
		"AWS::EKS::CertificateAuthority":   {Guard: Guard{Enters: byClusterName}},
		"AWS::EKS::PodIdentityAssociation": {Guard: Guard{Enters: byClusterName, BindsPods: true}},
	},
}

func eksName(at string, longest int) Check {
	return named(at, 1, longest, `[A-Za-z0-9][\w-]*`, "letters, digits, hyphens and underscores, with a letter or digit first")
}

var kubernetesClusterLive = Live{
	Defaults: Defaults{
		"AccessConfig.AuthenticationMode":           "CONFIG_MAP",
		"ControlPlaneScalingConfig.Tier":            "standard",
		"KubernetesNetworkConfig.IpFamily":          "ipv4",
		"UpgradePolicy.SupportType":                 "EXTENDED",
		"ResourcesVpcConfig.EndpointPublicAccess":   true,
		"ResourcesVpcConfig.PublicAccessCidrs":      JSON(`["0.0.0.0/0"]`),
		"ResourcesVpcConfig.ControlPlaneEgressMode": "AWS_MANAGED",
	},
	Off: paths(`ComputeConfig.Enabled DeletionProtection KubernetesNetworkConfig.ElasticLoadBalancing.Enabled
		ResourcesVpcConfig.EndpointPrivateAccess StorageConfig.BlockStorage.Enabled ZonalShiftConfig.Enabled`),
	Chosen: paths("KubernetesNetworkConfig.ServiceIpv4Cidr Version"),
}

var fargateProfileLive = Live{
	Chosen:    paths("Subnets"),
	Unordered: paths("Selectors Selectors.*.Labels Subnets"),
}

var nodegroupLive = Live{
	Defaults: Defaults{"CapacityType": "ON_DEMAND", "UpdateConfig.MaxUnavailable": 1},
	Off:      paths("NodeRepairConfig.Enabled"),
	Chosen:   paths("AmiType DiskSize InstanceTypes NodegroupName ReleaseVersion Version"),
	Ordered:  paths("InstanceTypes"),

	Directives: paths("ForceUpdateEnabled"),
}

package services

import "time"

var awsEKS = Service{
	Name: "EKS",
	Rights: ServiceRights{
		Related: actions("ec2:RunInstances ec2:CreateTags"),
		Data:    actions("eks-auth:*"),
		Reads:   actions("eks:Describe* eks:List*"),
		Linked:  []string{"eks", "eks-fargate", "eks-nodegroup"},
	},
	Types: map[string]*Type{
		"AWS::EKS::Cluster": {
			Default: true,
			Pace:    10 * time.Minute,
			Outputs: []Output{
				fromRef("clusterName"),
				fromAttribute("endpoint", "Endpoint"),
				fromAttribute("certificateAuthorityData", "CertificateAuthorityData"),
				fromAttribute("clusterSecurityGroupId", "ClusterSecurityGroupId"),
				fromAttribute("openIdConnectIssuerUrl", "OpenIdConnectIssuerUrl").
					onlyIf("without outpostConfig", isUnset("OutpostConfig")),
			},
			Protection: Protection{HoldsData: true},
		},
		"AWS::EKS::FargateProfile": {Default: true, Pace: 3 * time.Minute},
		"AWS::EKS::Nodegroup": {
			Default: true,
			Pace:    3 * time.Minute,
			Outputs: []Output{fromAttribute("nodegroupName", "NodegroupName")},
		},
		// This and an identity provider would make a tenant an administrator of a cluster, and so of its Accounts.
		"AWS::EKS::AccessEntry":            {Guard: Guard{Unbounded: true}},
		"AWS::EKS::IdentityProviderConfig": {Guard: Guard{Unbounded: true}},
	},
}

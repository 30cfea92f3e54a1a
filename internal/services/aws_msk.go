package services

import "time"

var awsMSK = Service{
	Name: "MSK",
	Rights: ServiceRights{
		Prefixes: []string{"kafka"},
		Related: actions(`ec2:CreateTags ec2:CreateVpcEndpoint ec2:DeleteVpcEndpoints logs:*LogDeliver*
			logs:DescribeLogGroups logs:DescribeResourcePolicies logs:PutResourcePolicy`),
		Data:   actions("kafka-cluster:*"),
		Reads:  actions("kafka:Describe* kafka:GetBootstrapBrokers kafka:List*"),
		Linked: []string{"kafka"},
	},
	Types: map[string]*Type{
		// CloudFormation has no attribute for the brokers, and their names hold a part that AWS chooses.
		"AWS::MSK::Cluster": {
			Default:    true,
			Pace:       30 * time.Minute,
			Outputs:    []Output{fromRef("clusterArn")},
			Protection: Protection{HoldsData: true},
		},
		"AWS::MSK::ServerlessCluster": {
			Default:    true,
			Pace:       5 * time.Minute,
			Outputs:    []Output{fromRef("clusterArn")},
			Protection: Protection{HoldsData: true},
		},
		"AWS::MSK::Topic":         {Protection: Protection{HoldsData: true}},
		"AWS::MSK::ClusterPolicy": {Guard: Guard{Alters: []string{"ClusterArn"}}},
	},
}

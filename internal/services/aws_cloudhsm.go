package services

var awsCloudHSM = Service{
	Name: "CloudHSM",
	Types: map[string]*Type{
		"AWS::CloudHSM::Cluster": {Protection: Protection{HoldsData: true}},
	},
}

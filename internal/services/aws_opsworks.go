package services

var awsOpsWorks = Service{
	Name: "OpsWorks",
	Types: map[string]*Type{
		"AWS::OpsWorks::Volume": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsCloud9 = Service{
	Name: "Cloud9",
	Types: map[string]*Type{
		"AWS::Cloud9::EnvironmentEC2": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsSecurityLake = Service{
	Name: "SecurityLake",
	Types: map[string]*Type{
		"AWS::SecurityLake::DataLake": {Protection: Protection{HoldsData: true}},
	},
}

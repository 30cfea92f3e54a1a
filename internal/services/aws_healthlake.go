package services

var awsHealthLake = Service{
	Name: "HealthLake",
	Types: map[string]*Type{
		"AWS::HealthLake::FHIRDatastore": {Protection: Protection{HoldsData: true}},
	},
}

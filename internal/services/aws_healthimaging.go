package services

var awsHealthImaging = Service{
	Name:   "HealthImaging",
	Rights: ServiceRights{Prefixes: []string{"medical-imaging"}},
	Types: map[string]*Type{
		"AWS::HealthImaging::Datastore": {Protection: Protection{HoldsData: true}},
	},
}

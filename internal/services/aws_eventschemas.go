package services

var awsEventSchemas = Service{
	Name:   "EventSchemas",
	Rights: ServiceRights{Prefixes: []string{"schemas"}},
	Types: map[string]*Type{
		"AWS::EventSchemas::Registry":       {Protection: Protection{HoldsData: true}},
		"AWS::EventSchemas::RegistryPolicy": {Guard: Guard{Alters: []string{"RegistryName"}}},
	},
}

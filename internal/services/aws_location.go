package services

var awsLocation = Service{
	Name:   "Location",
	Rights: ServiceRights{Prefixes: []string{"geo"}},
	Types: map[string]*Type{
		"AWS::Location::GeofenceCollection": {Protection: Protection{HoldsData: true}},
		"AWS::Location::Tracker":            {Protection: Protection{HoldsData: true}},
	},
}

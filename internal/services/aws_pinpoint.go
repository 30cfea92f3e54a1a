package services

var awsPinpoint = Service{
	Name:   "Pinpoint",
	Rights: ServiceRights{Prefixes: []string{"mobiletargeting"}},
	Types: map[string]*Type{
		"AWS::Pinpoint::App": {Protection: Protection{HoldsData: true}},
	},
}

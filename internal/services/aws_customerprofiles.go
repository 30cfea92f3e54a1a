package services

var awsCustomerProfiles = Service{
	Name:   "CustomerProfiles",
	Rights: ServiceRights{Prefixes: []string{"profile"}},
	Types: map[string]*Type{
		"AWS::CustomerProfiles::Domain":     {Protection: Protection{HoldsData: true}},
		"AWS::CustomerProfiles::ObjectType": {Protection: Protection{HoldsData: true}},
	},
}

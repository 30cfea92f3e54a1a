package services

var awsOpenSearchMemory = Service{
	Name:   "OpenSearchMemory",
	Rights: ServiceRights{None: true},
	Types: map[string]*Type{
		"AWS::OpenSearchMemory::Space": {Protection: Protection{HoldsData: true}},
	},
}

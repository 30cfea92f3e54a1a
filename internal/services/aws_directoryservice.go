package services

var awsDirectoryService = Service{
	Name:   "DirectoryService",
	Rights: ServiceRights{Prefixes: []string{"ds"}},
	Types: map[string]*Type{
		"AWS::DirectoryService::MicrosoftAD": {Protection: Protection{HoldsData: true}},
		"AWS::DirectoryService::SimpleAD":    {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsWorkSpacesThinClient = Service{
	Name:   "WorkSpacesThinClient",
	Rights: ServiceRights{Prefixes: []string{"thinclient"}},
}

package services

var awsResourceExplorer2 = Service{Name: "ResourceExplorer2", Rights: ServiceRights{Prefixes: []string{"resource-explorer-2"}}}

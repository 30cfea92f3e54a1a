package services

var awsResourceGroups = Service{Name: "ResourceGroups", Rights: ServiceRights{Prefixes: []string{"resource-groups"}}}

package services

var awsGreengrassV2 = Service{Name: "GreengrassV2", Rights: ServiceRights{Prefixes: []string{"greengrass"}}}

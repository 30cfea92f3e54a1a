package services

var awsDevOpsAgent = Service{Name: "DevOpsAgent", Rights: ServiceRights{Prefixes: []string{"aidevops"}}}

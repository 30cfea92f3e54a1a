package services

var awsResilienceHubV2 = Service{Name: "ResilienceHubV2", Rights: ServiceRights{Prefixes: []string{"resiliencehub"}}}

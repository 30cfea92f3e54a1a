package services

var awsAccessAnalyzer = Service{Name: "AccessAnalyzer", Rights: ServiceRights{Prefixes: []string{"access-analyzer"}}}

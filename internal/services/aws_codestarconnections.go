package services

var awsCodeStarConnections = Service{Name: "CodeStarConnections", Rights: ServiceRights{Prefixes: []string{"codestar-connections"}}}

package services

var awsHealthAgent = Service{Name: "HealthAgent", Rights: ServiceRights{Prefixes: []string{"health-agent"}}}

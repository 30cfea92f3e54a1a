package services

var awsApplicationSignals = Service{Name: "ApplicationSignals", Rights: ServiceRights{Prefixes: []string{"application-signals"}}}

package services

var awsAppIntegrations = Service{Name: "AppIntegrations", Rights: ServiceRights{Prefixes: []string{"app-integrations"}}}

package services

var awsNovaAct = Service{Name: "NovaAct", Rights: ServiceRights{Prefixes: []string{"nova-act"}}}

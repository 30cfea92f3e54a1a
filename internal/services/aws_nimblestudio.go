package services

var awsNimbleStudio = Service{Name: "NimbleStudio", Rights: ServiceRights{Prefixes: []string{"nimble"}}}

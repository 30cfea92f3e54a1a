package services

var awsPinpointEmail = Service{Name: "PinpointEmail", Rights: ServiceRights{Prefixes: []string{"ses"}}}

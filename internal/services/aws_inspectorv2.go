package services

var awsInspectorV2 = Service{Name: "InspectorV2", Rights: ServiceRights{Prefixes: []string{"inspector2"}}}

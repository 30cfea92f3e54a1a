package services

var awsElementalInference = Service{Name: "ElementalInference", Rights: ServiceRights{Prefixes: []string{"elemental-inference"}}}

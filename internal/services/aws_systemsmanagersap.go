package services

var awsSystemsManagerSAP = Service{Name: "SystemsManagerSAP", Rights: ServiceRights{Prefixes: []string{"ssm-sap"}}}

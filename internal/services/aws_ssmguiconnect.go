package services

var awsSSMGuiConnect = Service{Name: "SSMGuiConnect", Rights: ServiceRights{Prefixes: []string{"ssm-guiconnect"}}}

package services

var awsDevOpsGuru = Service{Name: "DevOpsGuru", Rights: ServiceRights{Prefixes: []string{"devops-guru"}}}

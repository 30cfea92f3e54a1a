package services

var awsEMRServerless = Service{Name: "EMRServerless", Rights: ServiceRights{Prefixes: []string{"emr-serverless"}}}

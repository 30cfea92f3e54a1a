package services

var awsEMRContainers = Service{Name: "EMRContainers", Rights: ServiceRights{Prefixes: []string{"emr-containers"}}}

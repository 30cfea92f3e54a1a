package services

var awsSSMContacts = Service{Name: "SSMContacts", Rights: ServiceRights{Prefixes: []string{"ssm-contacts"}}}

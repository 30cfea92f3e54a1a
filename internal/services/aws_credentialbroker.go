package services

var awsCredentialBroker = Service{Name: "CredentialBroker", Rights: ServiceRights{None: true}}

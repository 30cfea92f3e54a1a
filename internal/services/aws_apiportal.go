package services

var awsAPIPortal = Service{Name: "APIPortal", Rights: ServiceRights{None: true}}

package services

var awsSupportAuthZ = Service{Name: "SupportAuthZ", Rights: ServiceRights{None: true}}

package services

var awsIoTSecureTunneling = Service{Name: "IoTSecureTunneling", Rights: ServiceRights{Prefixes: []string{"iot"}}}

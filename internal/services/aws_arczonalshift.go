package services

var awsARCZonalShift = Service{Name: "ARCZonalShift", Rights: ServiceRights{Prefixes: []string{"arc-zonal-shift"}}}

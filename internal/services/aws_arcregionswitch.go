package services

var awsARCRegionSwitch = Service{Name: "ARCRegionSwitch", Rights: ServiceRights{Prefixes: []string{"arc-region-switch"}}}

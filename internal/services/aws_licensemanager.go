package services

var awsLicenseManager = Service{Name: "LicenseManager", Rights: ServiceRights{Prefixes: []string{"license-manager"}}}

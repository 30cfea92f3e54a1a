package services

var awsLicenseManagerLinuxSubscriptions = Service{
	Name:   "LicenseManagerLinuxSubscriptions",
	Rights: ServiceRights{Prefixes: []string{"license-manager-linux-subscriptions"}},
}

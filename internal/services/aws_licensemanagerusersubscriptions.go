package services

var awsLicenseManagerUserSubscriptions = Service{
	Name:   "LicenseManagerUserSubscriptions",
	Rights: ServiceRights{Prefixes: []string{"license-manager-user-subscriptions"}},
}

package services

var awsNetworkSecurityManager = Service{
	Name:   "NetworkSecurityManager",
	Rights: ServiceRights{None: true},
}

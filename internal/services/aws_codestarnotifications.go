package services

var awsCodeStarNotifications = Service{
	Name:   "CodeStarNotifications",
	Rights: ServiceRights{Prefixes: []string{"codestar-notifications"}},
}

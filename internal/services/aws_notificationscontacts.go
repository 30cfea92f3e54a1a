package services

var awsNotificationsContacts = Service{
	Name:   "NotificationsContacts",
	Rights: ServiceRights{Prefixes: []string{"notifications-contacts"}},
}

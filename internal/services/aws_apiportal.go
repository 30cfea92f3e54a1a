package services

var awsAPIPortal = Service{
	Name: "APIPortal", Rights: ServiceRights{None: true},
	Types: map[string]*Type{
		"AWS::APIPortal::ProductSharingPolicy": {Guard: Guard{Alters: []string{"ProductId"}}},
	},
}

package services

var awsSSO = Service{
	Name:  "SSO",
	Guard: Guard{Unbounded: true},
	Types: map[string]*Type{
		"AWS::SSO::Instance": {Protection: Protection{HoldsData: true}},
	},
}

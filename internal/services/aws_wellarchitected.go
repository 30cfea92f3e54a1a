package services

var awsWellArchitected = Service{
	Name: "WellArchitected",
	Types: map[string]*Type{
		"AWS::WellArchitected::AgentProfilePolicy": {Guard: Guard{Alters: []string{"ProfileArn"}}},
	},
}

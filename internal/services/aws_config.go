package services

var awsConfig = Service{
	Name: "Config",
	Types: map[string]*Type{
		"AWS::Config::ConformancePack":             {Guard: Guard{RunsTemplates: true}},
		"AWS::Config::OrganizationConformancePack": {Guard: Guard{RunsTemplates: true}},
	},
}

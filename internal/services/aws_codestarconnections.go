package services

var awsCodeStarConnections = Service{
	Name: "CodeStarConnections", Rights: ServiceRights{Prefixes: []string{"codestar-connections"}},
	Types: map[string]*Type{
		"AWS::CodeStarConnections::SyncConfiguration": {Guard: Guard{RunsTemplates: true}},
	},
}

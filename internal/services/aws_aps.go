package services

var awsAPS = Service{
	Name: "APS",
	Types: map[string]*Type{
		"AWS::APS::Workspace":      {Protection: Protection{HoldsData: true}},
		"AWS::APS::ResourcePolicy": {Guard: Guard{Alters: []string{"WorkspaceArn"}}},
		"AWS::APS::Scraper":        {Guard: Guard{Enters: []string{"Source", "EksConfiguration", "ClusterArn"}}},
	},
}

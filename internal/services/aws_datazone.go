package services

var awsDataZone = Service{
	Name: "DataZone",
	Types: map[string]*Type{
		"AWS::DataZone::DataSource":  {ARN: ARN{None: true}},
		"AWS::DataZone::Domain":      {Protection: Protection{HoldsData: true}},
		"AWS::DataZone::Environment": {Guard: Guard{RunsTemplates: true}, ARN: ARN{None: true}},
		"AWS::DataZone::Project": {
			Protection: Protection{HoldsData: true},
			// A profile deploys its environments along with the project.
			Guard: Guard{RunsTemplatesIf: &Sign{Key: "ProjectProfileId"}},
		},
	},
}

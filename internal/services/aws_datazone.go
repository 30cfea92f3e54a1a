package services

var awsDataZone = Service{
	Name: "DataZone",
	Types: map[string]*Type{
		"AWS::DataZone::DataSource":  {ARN: ARN{None: true}},
		"AWS::DataZone::Domain":      {Protection: Protection{HoldsData: true}},
		"AWS::DataZone::Environment": {Guard: Guard{RunsTemplates: true}, ARN: ARN{None: true}},
		"AWS::DataZone::Project":     {Protection: Protection{HoldsData: true}},
	},
}

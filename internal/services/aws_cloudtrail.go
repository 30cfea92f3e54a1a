package services

var awsCloudTrail = Service{
	Name: "CloudTrail",
	Types: map[string]*Type{
		"AWS::CloudTrail::EventDataStore": {Protection: Protection{HoldsData: true}},
		"AWS::CloudTrail::ResourcePolicy": {Guard: Guard{Alters: []string{"ResourceArn"}}},
	},
}

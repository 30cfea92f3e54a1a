package services

var awsLookoutVision = Service{
	Name: "LookoutVision",
	Types: map[string]*Type{
		"AWS::LookoutVision::Project": {Protection: Protection{HoldsData: true}},
	},
}

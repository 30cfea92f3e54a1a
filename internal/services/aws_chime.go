package services

var awsChime = Service{
	Name: "Chime",
	Types: map[string]*Type{
		"AWS::Chime::AppInstance": {Protection: Protection{HoldsData: true}},
		"AWS::Chime::Channel":     {Protection: Protection{HoldsData: true}},
	},
}

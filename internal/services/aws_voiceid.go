package services

var awsVoiceID = Service{
	Name: "VoiceID",
	Types: map[string]*Type{
		"AWS::VoiceID::Domain": {Protection: Protection{HoldsData: true}},
	},
}

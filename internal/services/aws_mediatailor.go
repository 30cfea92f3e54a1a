package services

var awsMediaTailor = Service{
	Name: "MediaTailor",
	Types: map[string]*Type{
		"AWS::MediaTailor::ChannelPolicy": {Guard: Guard{Alters: []string{"ChannelName"}}},
	},
}

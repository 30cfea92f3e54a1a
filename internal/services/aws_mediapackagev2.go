package services

var awsMediaPackageV2 = Service{
	Name: "MediaPackageV2",
	Types: map[string]*Type{
		"AWS::MediaPackageV2::ChannelPolicy":        {Guard: Guard{Alters: []string{"ChannelName"}}},
		"AWS::MediaPackageV2::OriginEndpointPolicy": {Guard: Guard{Alters: []string{"OriginEndpointName"}}},
	},
}

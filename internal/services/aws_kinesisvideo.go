package services

var awsKinesisVideo = Service{
	Name: "KinesisVideo",
	Types: map[string]*Type{
		"AWS::KinesisVideo::Stream": {Protection: Protection{HoldsData: true}},
	},
}

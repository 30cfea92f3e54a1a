package services

var awsKinesisAnalyticsV2 = Service{
	Name:   "KinesisAnalyticsV2",
	Rights: ServiceRights{Prefixes: []string{"kinesisanalytics"}},
	Types: map[string]*Type{
		"AWS::KinesisAnalyticsV2::Snapshot": {ARN: ARN{Unplanned: true}, Protection: Protection{HoldsData: true}},
	},
}

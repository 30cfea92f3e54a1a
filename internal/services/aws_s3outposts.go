package services

var awsS3Outposts = Service{
	Name:   "S3Outposts",
	Rights: ServiceRights{Prefixes: []string{"s3-outposts"}},
	Types: map[string]*Type{
		"AWS::S3Outposts::Bucket":       {Protection: Protection{HoldsData: true}},
		"AWS::S3Outposts::BucketPolicy": {Guard: Guard{Alters: []string{"Bucket"}}},
	},
}

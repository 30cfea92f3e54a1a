package services

var awsS3Tables = Service{
	Name: "S3Tables",
	Types: map[string]*Type{
		"AWS::S3Tables::Namespace":         {Protection: Protection{HoldsData: true}},
		"AWS::S3Tables::Table":             {Protection: Protection{HoldsData: true}},
		"AWS::S3Tables::TableBucket":       {Protection: Protection{HoldsData: true}},
		"AWS::S3Tables::TableBucketPolicy": {Guard: Guard{Alters: []string{"TableBucketARN"}}},
		"AWS::S3Tables::TablePolicy":       {Guard: Guard{Alters: []string{"TableARN"}}},
	},
}

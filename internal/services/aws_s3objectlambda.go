package services

var awsS3ObjectLambda = Service{
	Name: "S3ObjectLambda", Rights: ServiceRights{Prefixes: []string{"s3"}},
	Types: map[string]*Type{
		"AWS::S3ObjectLambda::AccessPointPolicy": {Guard: Guard{Alters: []string{"ObjectLambdaAccessPoint"}}},
	},
}

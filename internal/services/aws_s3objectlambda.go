package services

var awsS3ObjectLambda = Service{Name: "S3ObjectLambda", Rights: ServiceRights{Prefixes: []string{"s3"}}}

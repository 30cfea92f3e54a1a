package services

var awsS3Files = Service{
	Name:   "S3Files",
	Rights: ServiceRights{None: true},
	Types: map[string]*Type{
		"AWS::S3Files::FileSystem":       {Protection: Protection{HoldsData: true}},
		"AWS::S3Files::FileSystemPolicy": {Guard: Guard{Alters: []string{"FileSystemId"}}},
	},
}

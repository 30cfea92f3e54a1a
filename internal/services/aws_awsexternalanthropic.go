package services

var awsAWSExternalAnthropic = Service{
	Name:   "AWSExternalAnthropic",
	Rights: ServiceRights{None: true},
}

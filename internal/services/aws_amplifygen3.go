package services

var awsAmplifyGen3 = Service{
	Name:   "AmplifyGen3",
	Rights: ServiceRights{None: true},
	Types: map[string]*Type{
		"AWS::AmplifyGen3::IntegrationConfiguration": {ARN: ARN{Value: Ref{}, Unplanned: true}},
	},
}

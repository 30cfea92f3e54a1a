package services

var awsApplicationAutoScaling = Service{
	Name:   "ApplicationAutoScaling",
	Rights: ServiceRights{Prefixes: []string{"application-autoscaling"}},
	Types: map[string]*Type{
		"AWS::ApplicationAutoScaling::ScalableTarget": {ARN: ARN{None: true}},
	},
}

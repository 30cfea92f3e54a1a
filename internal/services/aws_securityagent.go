package services

var awsSecurityAgent = Service{
	Name: "SecurityAgent",
	Types: map[string]*Type{
		"AWS::SecurityAgent::Application": {ARN: ARN{None: true}},
	},
}

package services

var awsAppSync = Service{
	Name: "AppSync",
	Types: map[string]*Type{
		"AWS::AppSync::FunctionConfiguration": {ARN: ARN{Value: Ref{}, Unplanned: true}},
	},
}

package services

var awsCloudFormation = Service{
	Name:  "CloudFormation",
	Guard: Guard{RunsTemplates: true},
	Types: map[string]*Type{
		"AWS::CloudFormation::HookTypeConfig":      {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::CloudFormation::PublicTypeVersion":   {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::CloudFormation::WaitCondition":       {OnlyInStack: true, Guard: Guard{Exempt: true}},
		"AWS::CloudFormation::WaitConditionHandle": {OnlyInStack: true, Guard: Guard{Exempt: true}},
	},
}

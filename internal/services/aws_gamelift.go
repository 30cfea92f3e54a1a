package services

var awsGameLift = Service{
	Name: "GameLift",
	Types: map[string]*Type{
		"AWS::GameLift::ContainerGroupDefinition": {ARN: ARN{Unplanned: true}},
	},
}

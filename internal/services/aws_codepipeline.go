package services

var awsCodePipeline = Service{
	Name: "CodePipeline",
	Types: map[string]*Type{
		// A pipeline runs as soon as it is made. These actions deploy templates or manifests.
		"AWS::CodePipeline::Pipeline": {Guard: Guard{RunsTemplatesIf: &Sign{
			Key:    "Provider",
			Values: []string{"CloudFormation", "CloudFormationStackInstances", "CloudFormationStackSet", "EKS", "ServiceCatalog"},
		}}},
	},
}

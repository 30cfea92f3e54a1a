package services

var awsImageBuilder = Service{
	Name: "ImageBuilder",
	Types: map[string]*Type{
		"AWS::ImageBuilder::DistributionConfiguration": {ARN: ARN{Unplanned: true}},
		"AWS::ImageBuilder::ImagePipeline":             {ARN: ARN{Unplanned: true}},
		"AWS::ImageBuilder::LifecyclePolicy":           {ARN: ARN{Unplanned: true}},
	},
}

package services

var awsComprehend = Service{
	Name: "Comprehend",
	Types: map[string]*Type{
		"AWS::Comprehend::DocumentClassifier": {ARN: ARN{Unplanned: true}},
	},
}

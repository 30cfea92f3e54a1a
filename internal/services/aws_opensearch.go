package services

var awsOpenSearch = Service{
	Name:   "OpenSearch",
	Rights: ServiceRights{Prefixes: []string{"es"}},
	Types: map[string]*Type{
		"AWS::OpenSearch::DataSource": {ARN: ARN{Unplanned: true}},
	},
}

package services

var awsCodeCommit = Service{
	Name: "CodeCommit",
	Types: map[string]*Type{
		"AWS::CodeCommit::Repository": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsCodeArtifact = Service{
	Name: "CodeArtifact",
	Types: map[string]*Type{
		"AWS::CodeArtifact::Domain":     {Protection: Protection{HoldsData: true}},
		"AWS::CodeArtifact::Repository": {Protection: Protection{HoldsData: true}},
	},
}

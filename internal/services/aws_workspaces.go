package services

var awsWorkSpaces = Service{
	Name: "WorkSpaces",
	Types: map[string]*Type{
		"AWS::WorkSpaces::Workspace": {Protection: Protection{HoldsData: true}},
	},
}

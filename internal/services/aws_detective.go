package services

var awsDetective = Service{
	Name: "Detective",
	Types: map[string]*Type{
		"AWS::Detective::Graph": {Protection: Protection{HoldsData: true}},
	},
}

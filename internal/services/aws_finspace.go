package services

var awsFinSpace = Service{
	Name: "FinSpace",
	Types: map[string]*Type{
		"AWS::FinSpace::Environment": {Protection: Protection{HoldsData: true}},
	},
}

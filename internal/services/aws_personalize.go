package services

var awsPersonalize = Service{
	Name: "Personalize",
	Types: map[string]*Type{
		"AWS::Personalize::Dataset": {Protection: Protection{HoldsData: true}},
	},
}

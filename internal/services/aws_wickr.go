package services

var awsWickr = Service{
	Name: "Wickr",
	Types: map[string]*Type{
		"AWS::Wickr::Network": {Protection: Protection{HoldsData: true}},
	},
}

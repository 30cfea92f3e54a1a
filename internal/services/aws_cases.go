package services

var awsCases = Service{
	Name: "Cases",
	Types: map[string]*Type{
		"AWS::Cases::Case":   {Protection: Protection{HoldsData: true}},
		"AWS::Cases::Domain": {Protection: Protection{HoldsData: true}},
	},
}

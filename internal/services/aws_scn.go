package services

var awsSCN = Service{
	Name: "SCN",
	Types: map[string]*Type{
		"AWS::SCN::Dataset":  {Protection: Protection{HoldsData: true}},
		"AWS::SCN::Instance": {Protection: Protection{HoldsData: true}},
	},
}

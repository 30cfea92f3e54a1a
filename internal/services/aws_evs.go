package services

var awsEVS = Service{
	Name: "EVS",
	Types: map[string]*Type{
		"AWS::EVS::Environment": {Protection: Protection{HoldsData: true}},
	},
}

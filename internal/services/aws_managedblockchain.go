package services

var awsManagedBlockchain = Service{
	Name: "ManagedBlockchain",
	Types: map[string]*Type{
		"AWS::ManagedBlockchain::Member": {Protection: Protection{HoldsData: true}},
	},
}

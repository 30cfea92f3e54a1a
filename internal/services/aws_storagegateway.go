package services

var awsStorageGateway = Service{
	Name: "StorageGateway",
	Types: map[string]*Type{
		"AWS::StorageGateway::Tape":   {Protection: Protection{HoldsData: true}},
		"AWS::StorageGateway::Volume": {Protection: Protection{HoldsData: true}},
	},
}

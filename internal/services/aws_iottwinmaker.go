package services

var awsIoTTwinMaker = Service{
	Name: "IoTTwinMaker",
	Types: map[string]*Type{
		"AWS::IoTTwinMaker::Workspace": {Protection: Protection{HoldsData: true}},
	},
}

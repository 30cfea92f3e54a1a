package services

var awsIoTSiteWise = Service{
	Name: "IoTSiteWise",
	Types: map[string]*Type{
		"AWS::IoTSiteWise::Asset": {Protection: Protection{HoldsData: true}},
	},
}

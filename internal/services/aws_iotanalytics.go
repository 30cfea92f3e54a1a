package services

var awsIoTAnalytics = Service{
	Name: "IoTAnalytics",
	Types: map[string]*Type{
		"AWS::IoTAnalytics::Channel":   {Protection: Protection{HoldsData: true}},
		"AWS::IoTAnalytics::Dataset":   {Protection: Protection{HoldsData: true}},
		"AWS::IoTAnalytics::Datastore": {Protection: Protection{HoldsData: true}},
	},
}

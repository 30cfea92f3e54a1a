package services

var awsForecast = Service{
	Name: "Forecast",
	Types: map[string]*Type{
		"AWS::Forecast::Dataset": {Protection: Protection{HoldsData: true}},
	},
}

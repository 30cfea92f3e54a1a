package services

var awsDMS = Service{
	Name: "DMS",
	Types: map[string]*Type{
		"AWS::DMS::EventSubscription": {ARN: ARN{None: true}},
	},
}

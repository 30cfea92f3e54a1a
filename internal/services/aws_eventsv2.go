package services

var awsEventsV2 = Service{
	Name: "EventsV2", Rights: ServiceRights{Prefixes: []string{"events"}},
	Types: map[string]*Type{
		"AWS::EventsV2::ResourcePolicy": {Guard: Guard{Alters: []string{"EventBusArn"}}},
	},
}

package services

var awsEventsV2 = Service{Name: "EventsV2", Rights: ServiceRights{Prefixes: []string{"events"}}}

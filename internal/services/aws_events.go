package services

var awsEvents = Service{
	Name:   "Events",
	Sender: &Sender{Principal: "events.amazonaws.com", ARNService: "events"},
	Rights: ServiceRights{Reads: actions("events:Describe* events:List*")},
	Types: map[string]*Type{
		"AWS::Events::ApiDestination": {ARN: ARN{Unplanned: true}},
		"AWS::Events::Archive":        {Protection: Protection{HoldsData: true}},
		"AWS::Events::Connection":     {ARN: ARN{Unplanned: true}},
		// On another bus the ARN holds the bus's name, which the spec may give as an ARN.
		"AWS::Events::Rule": {
			ARN:    ARN{PlannedOnlyIf: map[string][]string{"EventBusName": {"", "default"}}},
			Access: Access{Sends: true},
		},
	},
}

package services

var awsFraudDetector = Service{
	Name: "FraudDetector",
	Types: map[string]*Type{
		"AWS::FraudDetector::EventType": {Protection: Protection{HoldsData: true}},
		"AWS::FraudDetector::List":      {Protection: Protection{HoldsData: true}},
	},
}

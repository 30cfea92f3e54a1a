package services

var awsWisdom = Service{
	Name: "Wisdom",
	Types: map[string]*Type{
		"AWS::Wisdom::KnowledgeBase": {Protection: Protection{HoldsData: true}},
	},
}

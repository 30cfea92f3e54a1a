package services

var awsAuditManager = Service{
	Name: "AuditManager",
	Types: map[string]*Type{
		"AWS::AuditManager::Assessment": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsODB = Service{
	Name: "ODB",
	Types: map[string]*Type{
		"AWS::ODB::AutonomousDatabase":         {Protection: Protection{HoldsData: true}},
		"AWS::ODB::AutonomousDatabaseBackup":   {Protection: Protection{HoldsData: true}},
		"AWS::ODB::CloudAutonomousVmCluster":   {Protection: Protection{HoldsData: true}},
		"AWS::ODB::CloudExadataInfrastructure": {Protection: Protection{HoldsData: true}},
		"AWS::ODB::CloudVmCluster":             {Protection: Protection{HoldsData: true}},
	},
}

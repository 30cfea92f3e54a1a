package services

var awsBackup = Service{
	Name: "Backup",
	Types: map[string]*Type{
		"AWS::Backup::BackupAccessPoint":             {ARN: ARN{Unplanned: true}},
		"AWS::Backup::LegalHold":                     {Protection: Protection{HoldsData: true}},
		"AWS::Backup::LogicallyAirGappedBackupVault": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsBackupGateway = Service{Name: "BackupGateway", Rights: ServiceRights{Prefixes: []string{"backup-gateway"}}}

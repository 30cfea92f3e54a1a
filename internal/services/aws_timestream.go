package services

var awsTimestream = Service{
	Name:   "Timestream",
	Rights: ServiceRights{Prefixes: []string{"timestream", "timestream-influxdb"}},
	Types: map[string]*Type{
		"AWS::Timestream::Database":         {Protection: Protection{HoldsData: true}},
		"AWS::Timestream::InfluxDBBackup":   {Protection: Protection{HoldsData: true}},
		"AWS::Timestream::InfluxDBCluster":  {Protection: Protection{HoldsData: true}},
		"AWS::Timestream::InfluxDBInstance": {Protection: Protection{HoldsData: true}},
		"AWS::Timestream::Table":            {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsOpsWorksCM = Service{
	Name:   "OpsWorksCM",
	Rights: ServiceRights{Prefixes: []string{"opsworks-cm"}},
	Types: map[string]*Type{
		"AWS::OpsWorksCM::Server": {Protection: Protection{HoldsData: true}},
	},
}

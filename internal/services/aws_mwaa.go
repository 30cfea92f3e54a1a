package services

var awsMWAA = Service{
	Name:   "MWAA",
	Rights: ServiceRights{Prefixes: []string{"airflow"}},
	Types: map[string]*Type{
		"AWS::MWAA::Environment": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsRedshiftServerless = Service{
	Name:   "RedshiftServerless",
	Rights: ServiceRights{Prefixes: []string{"redshift-serverless"}},
	Types: map[string]*Type{
		"AWS::RedshiftServerless::Namespace": {Protection: Protection{HoldsData: true}},
		"AWS::RedshiftServerless::Snapshot":  {Protection: Protection{HoldsData: true}},
	},
}

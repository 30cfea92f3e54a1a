package services

var awsCassandra = Service{
	Name: "Cassandra",
	Types: map[string]*Type{
		"AWS::Cassandra::Keyspace": {Protection: Protection{HoldsData: true}},
		"AWS::Cassandra::Table":    {Protection: Protection{HoldsData: true}},
	},
}

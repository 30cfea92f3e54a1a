package services

var awsVerifiedPermissions = Service{
	Name: "VerifiedPermissions",
	Types: map[string]*Type{
		"AWS::VerifiedPermissions::PolicyStore":      {Protection: Protection{HoldsData: true}},
		"AWS::VerifiedPermissions::PolicyStoreAlias": {ARN: ARN{None: true}},
	},
}

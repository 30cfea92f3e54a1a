package services

var awsVpcLattice = Service{
	Name: "VpcLattice", Rights: ServiceRights{Prefixes: []string{"vpc-lattice"}},
	Types: map[string]*Type{
		"AWS::VpcLattice::AuthPolicy":     {Guard: Guard{Alters: []string{"ResourceIdentifier"}}},
		"AWS::VpcLattice::ResourcePolicy": {Guard: Guard{Alters: []string{"ResourceArn"}}},
	},
}

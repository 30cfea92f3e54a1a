package services

var awsVpcLattice = Service{Name: "VpcLattice", Rights: ServiceRights{Prefixes: []string{"vpc-lattice"}}}

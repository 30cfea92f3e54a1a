package services

var awsEMRContainers = Service{
	Name: "EMRContainers", Rights: ServiceRights{Prefixes: []string{"emr-containers"}},
	Types: map[string]*Type{
		"AWS::EMRContainers::VirtualCluster": {Guard: Guard{Enters: []string{"ContainerProvider", "Id"}}},
	},
}

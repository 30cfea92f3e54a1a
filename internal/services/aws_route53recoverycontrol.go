package services

var awsRoute53RecoveryControl = Service{
	Name:   "Route53RecoveryControl",
	Rights: ServiceRights{Prefixes: []string{"route53-recovery-control-config"}},
}

package services

var awsRoute53RecoveryReadiness = Service{
	Name:   "Route53RecoveryReadiness",
	Rights: ServiceRights{Prefixes: []string{"route53-recovery-readiness"}},
}

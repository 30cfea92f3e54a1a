package services

var awsElasticLoadBalancingProxy = Service{
	Name:   "ElasticLoadBalancingProxy",
	Rights: ServiceRights{None: true},
}

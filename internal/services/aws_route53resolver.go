package services

var awsRoute53Resolver = Service{
	Name: "Route53Resolver",
	Types: map[string]*Type{
		"AWS::Route53Resolver::FirewallConfig":       {ARN: ARN{Unplanned: true}},
		"AWS::Route53Resolver::ResolverConfig":       {ARN: ARN{None: true}},
		"AWS::Route53Resolver::ResolverDNSSECConfig": {ARN: ARN{Unplanned: true}},
	},
}

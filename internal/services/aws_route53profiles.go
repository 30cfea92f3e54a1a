package services

var awsRoute53Profiles = Service{
	Name: "Route53Profiles",
	Types: map[string]*Type{
		"AWS::Route53Profiles::ProfileAssociation": {ARN: ARN{None: true}},
	},
}

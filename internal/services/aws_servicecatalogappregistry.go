package services

var awsServiceCatalogAppRegistry = Service{
	Name:   "ServiceCatalogAppRegistry",
	Rights: ServiceRights{None: true},
	Types: map[string]*Type{
		"AWS::ServiceCatalogAppRegistry::ResourceAssociation": {ARN: ARN{None: true}},
	},
}

package services

var awsPCAConnectorAD = Service{Name: "PCAConnectorAD", Rights: ServiceRights{Prefixes: []string{"pca-connector-ad"}}}

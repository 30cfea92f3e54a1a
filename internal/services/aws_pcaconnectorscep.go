package services

var awsPCAConnectorSCEP = Service{Name: "PCAConnectorSCEP", Rights: ServiceRights{Prefixes: []string{"pca-connector-scep"}}}

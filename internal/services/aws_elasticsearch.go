package services

var awsElasticsearch = Service{Name: "Elasticsearch", Rights: ServiceRights{Prefixes: []string{"es"}}}

package services

var awsKendraRanking = Service{Name: "KendraRanking", Rights: ServiceRights{Prefixes: []string{"kendra-ranking"}}}

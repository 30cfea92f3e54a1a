package services

var awsWAFRegional = Service{Name: "WAFRegional", Rights: ServiceRights{Prefixes: []string{"waf-regional"}}}

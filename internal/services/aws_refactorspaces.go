package services

var awsRefactorSpaces = Service{Name: "RefactorSpaces", Rights: ServiceRights{Prefixes: []string{"refactor-spaces"}}}

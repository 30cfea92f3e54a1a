package services

var awsMacie = Service{Name: "Macie", Rights: ServiceRights{Prefixes: []string{"macie2"}}}

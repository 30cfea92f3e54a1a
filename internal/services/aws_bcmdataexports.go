package services

var awsBCMDataExports = Service{Name: "BCMDataExports", Rights: ServiceRights{Prefixes: []string{"bcm-data-exports"}}}

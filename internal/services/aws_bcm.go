package services

var awsBCM = Service{Name: "BCM", Rights: ServiceRights{Prefixes: []string{"bcm-dashboards"}}}

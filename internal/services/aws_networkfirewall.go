package services

var awsNetworkFirewall = Service{Name: "NetworkFirewall", Rights: ServiceRights{Prefixes: []string{"network-firewall"}}}

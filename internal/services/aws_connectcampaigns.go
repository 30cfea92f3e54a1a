package services

var awsConnectCampaigns = Service{Name: "ConnectCampaigns", Rights: ServiceRights{Prefixes: []string{"connect-campaigns"}}}

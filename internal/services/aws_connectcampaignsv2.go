package services

var awsConnectCampaignsV2 = Service{Name: "ConnectCampaignsV2", Rights: ServiceRights{Prefixes: []string{"connect-campaigns"}}}

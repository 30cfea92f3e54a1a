package services

const networkManagerPrefix = "arn:${Partition}:networkmanager::${Account}:"

var awsNetworkManager = Service{
	Name: "NetworkManager",
	Types: map[string]*Type{
		"AWS::NetworkManager::ConnectAttachment": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "attachment/${Ref}"), Unplanned: true},
		},
		"AWS::NetworkManager::DirectConnectGatewayAttachment": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "attachment/${Ref}"), Unplanned: true},
		},
		"AWS::NetworkManager::SiteToSiteVpnAttachment": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "attachment/${Ref}"), Unplanned: true},
		},
		"AWS::NetworkManager::TransitGatewayPeering": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "peering/${Ref}"), Unplanned: true},
		},
		"AWS::NetworkManager::TransitGatewayRouteTableAttachment": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "attachment/${Ref}"), Unplanned: true},
		},
		"AWS::NetworkManager::VpcAttachment": {
			ARN: ARN{Value: Pattern(networkManagerPrefix + "attachment/${Ref}"), Unplanned: true},
		},
	},
}

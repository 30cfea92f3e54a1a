package services

var awsAPIGatewayV2 = Service{
	Name:   "ApiGatewayV2",
	Sender: &gatewaySender,
	Rights: ServiceRights{Prefixes: []string{"apigateway"}},
	Types: map[string]*Type{
		"AWS::ApiGatewayV2::Api": {
			Default: true, Live: httpAPILive,
			ARN: ARN{Value: Pattern(gatewayARN + "/apis/${Ref}")},
			Outputs: []Output{
				fromRef("apiId"),
				fromAttribute("apiEndpoint", "ApiEndpoint"),
				fromPattern("executionArn", executionARN+"${Ref}"),
			},
			Access: Access{Sends: true},
			Checks: []Check{
				freeName("Name", 128),
				listed("IpAddressType", "ipv4 dualstack"),
				listed("ProtocolType", "WEBSOCKET HTTP"),
			},
		},
		"AWS::ApiGatewayV2::Integration": {
			Default: true, Live: integrationLive,
			ARN: ARN{Value: Pattern(gatewayARN + "/apis/${ApiId}/integrations/${Ref}")},
			Outputs: []Output{
				fromRef("integrationId"),
				// What a route's target property takes.
				fromPattern("target", "integrations/${Ref}"),
			},
			Checks: []Check{
				listed("ConnectionType", "INTERNET VPC_LINK"),
				listed("IntegrationType", "AWS HTTP MOCK HTTP_PROXY AWS_PROXY"),
			},

			ListedWithin: &Parent{"AWS::ApiGatewayV2::Api", "ApiId"},
		},
		"AWS::ApiGatewayV2::Route": {
			Default: true, Live: apiRouteLive,
			ARN:     ARN{Value: Pattern(gatewayARN + "/apis/${ApiId}/routes/${Ref}")},
			Outputs: []Output{fromRef("routeId")},
			Checks:  []Check{listed("AuthorizationType", "NONE AWS_IAM CUSTOM JWT")},

			ListedWithin: &Parent{"AWS::ApiGatewayV2::Api", "ApiId"},
		},
		"AWS::ApiGatewayV2::Stage": {
			Default: true, Live: httpStageLive,
			ARN: ARN{Value: Pattern(gatewayARN + "/apis/${ApiId}/stages/${Ref}")},
			Outputs: []Output{
				fromRef("stageName"),
				fromPattern("executionArn", executionARN+"${ApiId}/${Ref}"),
				stageURL("https://${ApiId}"+gatewayHost).onlyIf("with a literal stageName", hasLiteralStage),
			},
			ListedWithin: &Parent{"AWS::ApiGatewayV2::Api", "ApiId"},
			Checks:       []Check{named("StageName", 1, 128, `[\w-]+|\$default`, "letters, digits, hyphens and underscores, or $default")},
		},
		"AWS::ApiGatewayV2::Deployment": {Protection: Protection{ReplacedByDesign: true}},
	},
}

func hasLiteralStage(c Config) bool {
	_, known := c.Literal("StageName")
	return known
}

var httpAPILive = Live{
	Defaults: Defaults{
		"ApiKeySelectionExpression": "$request.header.x-api-key",
		"IpAddressType":             "ipv4",
		"RouteSelectionExpression":  byValueOf("ProtocolType", Defaults{"http": "$request.method $request.path"}),
	},
	Off: paths("DisableExecuteApiEndpoint"),
	Unordered: paths(`CorsConfiguration.AllowHeaders CorsConfiguration.AllowMethods CorsConfiguration.AllowOrigins
		CorsConfiguration.ExposeHeaders`),
	AnyCase: paths("CorsConfiguration.AllowHeaders.* CorsConfiguration.ExposeHeaders.*"),
}

var integrationLive = Live{
	Defaults: Defaults{
		"ConnectionType":      "INTERNET",
		"TimeoutInMillis":     30000,
		"IntegrationMethod":   byValueOf("IntegrationType", Defaults{"aws_proxy": "POST"}),
		"PassthroughBehavior": "WHEN_NO_MATCH",
	},
}

var apiRouteLive = Live{
	Defaults:  Defaults{"AuthorizationType": "NONE"},
	Off:       paths("ApiKeyRequired"),
	Unordered: paths("AuthorizationScopes"),
}

var httpStageLive = Live{
	Defaults: Defaults{
		"DeploymentId":                      latestDeployment,
		"DefaultRouteSettings.LoggingLevel": "OFF",
	},
	Off: paths("AutoDeploy DefaultRouteSettings.DataTraceEnabled DefaultRouteSettings.DetailedMetricsEnabled"),
}

// latestDeployment is AWS's to set in a stage that deploys by itself.
var latestDeployment Depending = func(model, _ Properties) any {
	if model.Is("AutoDeploy", "true") {
		return model["DeploymentId"]
	}
	return nil
}

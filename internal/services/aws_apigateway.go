package services

// Both versions of API Gateway share these.
const (
	gatewayARN   = "arn:${Partition}:apigateway:${Region}::"
	executionARN = "arn:${Partition}:execute-api:${Region}:${Account}:"
	gatewayHost  = ".execute-api.${Region}.${URLSuffix}"
)

var gatewaySender = Sender{
	Principal: "apigateway.amazonaws.com", ARNService: "execute-api", CallsByID: true,
	Routes:    map[string]Route{TypeFunction: {NoAccount: true}},
	Otherwise: "an API calls all but functions as a role. " + throughRole("apigateway", "the integration, as its credentials,"),
}

var awsAPIGateway = Service{
	Name:   "ApiGateway",
	Sender: &gatewaySender,
	Types: map[string]*Type{
		"AWS::ApiGateway::ApiKey": {Secrets: Secrets{Values: paths("Value")}},
		"AWS::ApiGateway::Deployment": {
			Default: true,
			Outputs: []Output{
				fromRef("deploymentId"),
				stageURL("https://${RestApiId}"+gatewayHost).onlyIf("with stageName", isSet("StageName")),
			},
			Protection: Protection{ReplacedByDesign: true},
			Checks:     []Check{wordName("StageName", 128)},

			ListedWithin: &Parent{"AWS::ApiGateway::RestApi", "RestApiId"},
		},
		"AWS::ApiGateway::RestApi": {
			Default: true, Live: restAPILive,
			Outputs: []Output{
				fromRef("restApiId"),
				fromAttribute("rootResourceId", "RootResourceId"),
				fromPattern("executionArn", executionARN+"${Ref}"),
				fromPattern("apiEndpoint", "https://${Ref}"+gatewayHost),
			},
			Access: Access{Sends: true},
			Checks: []Check{
				freeName("Name", 1024),
				listed("EndpointConfiguration.IpAddressType", "ipv4 dualstack"),
				listed("EndpointConfiguration.Types.*", "REGIONAL EDGE PRIVATE"),
			},
		},
		"AWS::ApiGateway::Stage": {
			Default: true, Live: restStageLive,
			ARN: ARN{Value: Pattern(gatewayARN + "/restapis/${RestApiId}/stages/${Ref}")},
			Outputs: []Output{
				fromRef("stageName"),
				fromPattern("executionArn", executionARN+"${RestApiId}/${Ref}"),
				fromPattern("url", "https://${RestApiId}"+gatewayHost+"/${Ref}"),
			},
			Checks: []Check{wordName("StageName", 128)},

			ListedWithin: &Parent{"AWS::ApiGateway::RestApi", "RestApiId"},
		},
		"AWS::ApiGateway::BasePathMappingV2": {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::ApiGateway::DomainNameV2":      {ARN: ARN{Value: Ref{}, Unplanned: true}},
	},
}

// stageURL adds the stage to an API's address. The stage $default is served at the root.
func stageURL(api Pattern) Output {
	return Output{Key: "url", Value: Chosen(func(c Config) Value {
		if c.At("StageName") == "$default" {
			return api
		}
		return Concat{api + "/", property("StageName")}
	})}
}

var restAPILive = Live{
	Defaults: Defaults{
		"ApiKeySourceType":                    "HEADER",
		"EndpointConfiguration":               JSON(`{"Types":["EDGE"]}`),
		"EndpointConfiguration.IpAddressType": "ipv4",
	},
	Off:       paths("DisableExecuteApiEndpoint"),
	Chosen:    paths("SecurityPolicy"),
	Unordered: paths("BinaryMediaTypes EndpointConfiguration.VpcEndpointIds"),
}

var restStageLive = Live{
	Defaults: Defaults{
		"MethodSettings.*.CacheTtlInSeconds": 300,
	},
	Off: paths(`CacheClusterEnabled MethodSettings.*.CacheDataEncrypted MethodSettings.*.CachingEnabled
		MethodSettings.*.DataTraceEnabled MethodSettings.*.MetricsEnabled TracingEnabled`),
}

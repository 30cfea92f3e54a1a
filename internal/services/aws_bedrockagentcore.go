package services

var awsBedrockAgentCore = Service{
	Name:   "BedrockAgentCore",
	Rights: ServiceRights{Prefixes: []string{"bedrock-agentcore"}},
	Types: map[string]*Type{
		"AWS::BedrockAgentCore::Dataset":        {Protection: Protection{HoldsData: true}},
		"AWS::BedrockAgentCore::Memory":         {Protection: Protection{HoldsData: true}},
		"AWS::BedrockAgentCore::ResourcePolicy": {Guard: Guard{Alters: []string{"ResourceArn"}}},
	},
}

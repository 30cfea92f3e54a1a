package services

var awsBedrockMantle = Service{Name: "BedrockMantle", Rights: ServiceRights{Prefixes: []string{"bedrock-mantle"}}}

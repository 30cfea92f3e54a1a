package services

var awsAgentRegistry = Service{Name: "AgentRegistry", Rights: ServiceRights{None: true}}

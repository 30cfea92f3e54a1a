package services

import "time"

var awsECS = Service{
	Name: "ECS",
	Types: map[string]*Type{
		"AWS::ECS::CapacityProvider": {PlainTagKeys: true},
		"AWS::ECS::Cluster": {
			Default: true, Live: containerClusterLive,
			Outputs: []Output{fromRef("clusterName")},
			Checks:  []Check{wordName("ClusterName", 255)},
		},
		"AWS::ECS::Service": {
			Default: true, Live: containerServiceLive,
			Pace:        3 * time.Minute,
			Outputs:     []Output{fromRef("serviceArn"), fromAttribute("serviceName", "Name")},
			Checks:      []Check{wordName("ServiceName", 255)},
			Replacement: Replacement{Name: "ServiceName", NameScope: []string{"Cluster"}},
		},
		"AWS::ECS::TaskDefinition": {
			Default: true, Live: taskDefinitionLive,
			Secrets:    Secrets{Values: paths("ContainerDefinitions.*.Environment.*.Value")},
			Outputs:    []Output{fromRef("taskDefinitionArn")},
			Protection: Protection{ReplacedByDesign: true},
			Checks: []Check{
				wordName("Family", 255),
				distinct("ContainerDefinitions", "Name"),
				listed("ContainerDefinitions.*.LogConfiguration.LogDriver", "awsfirelens awslogs fluentd gelf journald json-file splunk syslog"),
			},
		},
		"AWS::ECS::Gateway": {Protection: Protection{Switch: flag("DeletionProtection")}},
	},
}

var containerClusterLive = Live{
	Defaults: Defaults{
		"ClusterSettings":                        JSON(`[{"Name":"containerInsights","Value":"disabled"}]`),
		"DefaultCapacityProviderStrategy.*.Base": 0,
	},
	Unordered: paths("CapacityProviders ClusterSettings"),
}

var containerServiceLive = Live{
	Defaults: Defaults{
		"DeploymentController.Type":                                               "ECS",
		"HealthCheckGracePeriodSeconds":                                           0,
		"PropagateTags":                                                           "NONE",
		"SchedulingStrategy":                                                      "REPLICA",
		"DeploymentConfiguration.BakeTimeInMinutes":                               0,
		"DeploymentConfiguration.Strategy":                                        "ROLLING",
		"DeploymentConfiguration.MaximumPercent":                                  byScheduling(200, 100),
		"DeploymentConfiguration.MinimumHealthyPercent":                           byScheduling(100, 0),
		"NetworkConfiguration.AwsvpcConfiguration.AssignPublicIp":                 "DISABLED",
		"CapacityProviderStrategy.*.Base":                                         0,
		"DeploymentConfiguration.DeploymentCircuitBreaker.ResetOnHealthyTask":     true,
		"DeploymentConfiguration.DeploymentCircuitBreaker.ThresholdConfiguration": JSON(`{"Type":"BOUNDED_PERCENT","Value":50}`),
	},
	Off: paths(`DeploymentConfiguration.DeploymentCircuitBreaker.Enable
		DeploymentConfiguration.DeploymentCircuitBreaker.Rollback EnableECSManagedTags EnableExecuteCommand`),
	Chosen:      paths("AvailabilityZoneRebalancing DesiredCount Role ServiceName"),
	NamesOrARNs: paths("Cluster TaskDefinition"),

	Directives: paths("ForceNewDeployment"),
}

var taskDefinitionLive = Live{
	Defaults: Defaults{
		"ContainerDefinitions.*.Cpu":                     0,
		"ContainerDefinitions.*.Essential":               true,
		"ContainerDefinitions.*.PortMappings.*.Protocol": "tcp",
		"ContainerDefinitions.*.PortMappings.*.HostPort": containersPort,
		"Volumes.*.Host":                                 JSON(`{}`),
	},
	Off:    paths("EnableFaultInjection"),
	Chosen: paths("Family"),
}

var containersPort Depending = func(model, mapping Properties) any {
	if model.Is("NetworkMode", "awsvpc", "host") {
		return mapping["ContainerPort"]
	}
	return 0
}

func byScheduling(replica, daemon int) Depending {
	return byValueOf("SchedulingStrategy", Defaults{"daemon": daemon, "*": replica})
}

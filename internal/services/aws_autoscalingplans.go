package services

var awsAutoScalingPlans = Service{Name: "AutoScalingPlans", Rights: ServiceRights{Prefixes: []string{"autoscaling-plans"}}}

package services

var awsComputeOptimizer = Service{Name: "ComputeOptimizer", Rights: ServiceRights{Prefixes: []string{"compute-optimizer"}}}

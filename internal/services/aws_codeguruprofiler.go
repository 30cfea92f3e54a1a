package services

var awsCodeGuruProfiler = Service{Name: "CodeGuruProfiler", Rights: ServiceRights{Prefixes: []string{"codeguru-profiler"}}}

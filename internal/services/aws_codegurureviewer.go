package services

var awsCodeGuruReviewer = Service{Name: "CodeGuruReviewer", Rights: ServiceRights{Prefixes: []string{"codeguru-reviewer"}}}

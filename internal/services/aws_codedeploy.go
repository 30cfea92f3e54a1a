package services

var awsCodeDeploy = Service{Name: "CodeDeploy", PrincipalPrefix: "codedeploy"}

package services

var awsSSMQuickSetup = Service{Name: "SSMQuickSetup", Guard: Guard{RunsTemplates: true}}

package services

var awsLaunchWizard = Service{Name: "LaunchWizard", Guard: Guard{RunsTemplates: true}}

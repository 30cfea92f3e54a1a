package services

var awsServerlessRepo = Service{Name: "ServerlessRepo", Guard: Guard{RunsTemplates: true}}

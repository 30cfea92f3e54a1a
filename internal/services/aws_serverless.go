package services

var awsServerless = Service{Name: "Serverless", Guard: Guard{RunsTemplates: true}}

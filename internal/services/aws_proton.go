package services

var awsProton = Service{Name: "Proton", Guard: Guard{RunsTemplates: true}}

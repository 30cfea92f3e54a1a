package services

var awsOrganizations = Service{Name: "Organizations", Guard: Guard{Unbounded: true}}

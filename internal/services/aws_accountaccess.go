package services

var awsAccountAccess = Service{Name: "AccountAccess", Guard: Guard{Unbounded: true}}

package services

var awsRolesAnywhere = Service{Name: "RolesAnywhere", Guard: Guard{Unbounded: true}}

package services

var awsIdentityStore = Service{Name: "IdentityStore", Guard: Guard{Unbounded: true}}

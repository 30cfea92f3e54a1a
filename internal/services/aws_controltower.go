package services

var awsControlTower = Service{Name: "ControlTower", Guard: Guard{Unbounded: true}}

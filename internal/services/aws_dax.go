package services

var awsDAX = Service{Name: "DAX", LowerCaseNames: true}

package services

var awsCleanRoomsML = Service{Name: "CleanRoomsML", Rights: ServiceRights{Prefixes: []string{"cleanrooms-ml"}}}

package services

var awsWorkSpacesWeb = Service{Name: "WorkSpacesWeb", Rights: ServiceRights{Prefixes: []string{"workspaces-web"}}}

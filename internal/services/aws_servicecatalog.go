package services

var awsServiceCatalog = Service{Name: "ServiceCatalog", Guard: Guard{RunsTemplates: true}}

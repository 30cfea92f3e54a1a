package services

var awsGrafana = Service{
	Name: "Grafana",
	Types: map[string]*Type{
		"AWS::Grafana::Workspace": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsGlue = Service{
	Name: "Glue",
	Types: map[string]*Type{
		"AWS::Glue::Catalog":  {Protection: Protection{HoldsData: true}},
		"AWS::Glue::Database": {Protection: Protection{HoldsData: true}},
		"AWS::Glue::Registry": {Protection: Protection{HoldsData: true}},
		"AWS::Glue::Schema":   {Protection: Protection{HoldsData: true}},
		"AWS::Glue::Table":    {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsMediaStore = Service{
	Name: "MediaStore",
	Types: map[string]*Type{
		"AWS::MediaStore::Container": {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsRekognition = Service{
	Name: "Rekognition",
	Types: map[string]*Type{
		"AWS::Rekognition::Collection": {Protection: Protection{HoldsData: true}},
		"AWS::Rekognition::Dataset":    {Protection: Protection{HoldsData: true}},
		"AWS::Rekognition::Project":    {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsSigner = Service{
	Name: "Signer",
	Types: map[string]*Type{
		"AWS::Signer::ProfilePermission": {Guard: Guard{Alters: []string{"ProfileName"}}},
	},
}

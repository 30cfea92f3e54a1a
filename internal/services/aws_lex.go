package services

var awsLex = Service{
	Name: "Lex",
	Types: map[string]*Type{
		"AWS::Lex::Bot":            {ARN: ARN{Unplanned: true}},
		"AWS::Lex::ResourcePolicy": {Guard: Guard{Alters: []string{"ResourceArn"}}},
	},
}

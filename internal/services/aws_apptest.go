package services

var awsAppTest = Service{
	Name: "AppTest",
	Types: map[string]*Type{
		"AWS::AppTest::TestCase": {Guard: Guard{RunsTemplates: true}},
	},
}

package services

var awsElasticBeanstalk = Service{
	Name: "ElasticBeanstalk",
	Types: map[string]*Type{
		"AWS::ElasticBeanstalk::Environment": {Guard: Guard{RunsTemplates: true}},
	},
}

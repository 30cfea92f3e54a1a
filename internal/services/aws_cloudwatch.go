package services

var awsCloudWatch = Service{
	Name: "CloudWatch",
	Sender: &Sender{
		Principal:         "cloudwatch.amazonaws.com",
		ARNService:        "cloudwatch",
		FunctionPrincipal: "lambda.alarms.cloudwatch.amazonaws.com",
	},
	Rights: ServiceRights{Reads: actions("cloudwatch:DescribeAlarms cloudwatch:ListTagsForResource")},
	Types: map[string]*Type{
		"AWS::CloudWatch::Alarm": {
			Default: true,
			Outputs: []Output{fromRef("alarmName")},
			Access:  Access{Sends: true},
		},
	},
}

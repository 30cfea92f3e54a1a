package services

var awsSES = Service{
	Name: "SES",
	Types: map[string]*Type{
		"AWS::SES::ContactList": {Protection: Protection{HoldsData: true}},
		"AWS::SES::EmailIdentity": {
			ARN: ARN{Value: Pattern("arn:${Partition}:ses:${Region}:${Account}:identity/${Ref}"), Unplanned: true},
		},
		"AWS::SES::MailManagerAddressList": {Protection: Protection{HoldsData: true}},
		"AWS::SES::MailManagerArchive":     {Protection: Protection{HoldsData: true}},
	},
}

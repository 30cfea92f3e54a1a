package services

var awsPaymentCryptography = Service{
	Name:   "PaymentCryptography",
	Rights: ServiceRights{Prefixes: []string{"payment-cryptography"}},
	Types: map[string]*Type{
		"AWS::PaymentCryptography::Key": {Protection: Protection{HoldsData: true}},
	},
}

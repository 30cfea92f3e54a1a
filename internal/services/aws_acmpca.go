package services

var awsACMPCA = Service{
	Name:   "ACMPCA",
	Rights: ServiceRights{Prefixes: []string{"acm-pca"}},
	Types: map[string]*Type{
		"AWS::ACMPCA::CertificateAuthority": {Protection: Protection{HoldsData: true}},
		"AWS::ACMPCA::Permission":           {Guard: Guard{Alters: []string{"CertificateAuthorityArn"}}},
	},
}

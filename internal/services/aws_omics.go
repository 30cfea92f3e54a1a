package services

var awsOmics = Service{
	Name: "Omics",
	Types: map[string]*Type{
		"AWS::Omics::AnnotationStore": {Protection: Protection{HoldsData: true}},
		"AWS::Omics::ReferenceStore":  {Protection: Protection{HoldsData: true}},
		"AWS::Omics::SequenceStore":   {Protection: Protection{HoldsData: true}},
		"AWS::Omics::VariantStore":    {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsSageMaker = Service{
	Name:           "SageMaker",
	LowerCaseNames: true,
	Types: map[string]*Type{
		"AWS::SageMaker::DeviceFleet":          {ARN: ARN{None: true}},
		"AWS::SageMaker::Domain":               {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::FeatureGroup":         {ARN: ARN{None: true}, Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::Hub":                  {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::Image":                {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::MlflowApp":            {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::MlflowTrackingServer": {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::ModelPackage":         {ARN: ARN{Unplanned: true}},
		"AWS::SageMaker::ModelPackageGroup":    {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::NotebookInstance":     {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::Space":                {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::UserProfile":          {Protection: Protection{HoldsData: true}},
		"AWS::SageMaker::EndpointPolicy":       {Guard: Guard{Alters: []string{"EndpointArn"}}},
		"AWS::SageMaker::Cluster":              {Guard: Guard{Enters: []string{"Orchestrator", "Eks", "ClusterArn"}}},
		"AWS::SageMaker::Project":              {Guard: Guard{RunsTemplates: true}},
	},
}

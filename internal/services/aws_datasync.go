package services

var awsDataSync = Service{
	Name: "DataSync",
	Types: map[string]*Type{
		"AWS::DataSync::LocationAzureBlob":     {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationEFS":           {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationFSxLustre":     {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationFSxONTAP":      {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationFSxOpenZFS":    {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationFSxWindows":    {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationHDFS":          {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationNFS":           {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationObjectStorage": {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationS3":            {ARN: ARN{Value: Ref{}, Unplanned: true}},
		"AWS::DataSync::LocationSMB":           {ARN: ARN{Value: Ref{}, Unplanned: true}},
	},
}

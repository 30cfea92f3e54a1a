package services

var awsFSx = Service{
	Name: "FSx",
	Types: map[string]*Type{
		"AWS::FSx::Backup":                {Protection: Protection{HoldsData: true}},
		"AWS::FSx::FileCache":             {Protection: Protection{HoldsData: true}},
		"AWS::FSx::Snapshot":              {Protection: Protection{HoldsData: true}},
		"AWS::FSx::StorageVirtualMachine": {Protection: Protection{HoldsData: true}},
		"AWS::FSx::Volume":                {Protection: Protection{HoldsData: true}},
	},
}

package services

var awsIoTCoreDeviceAdvisor = Service{
	Name:   "IoTCoreDeviceAdvisor",
	Rights: ServiceRights{Prefixes: []string{"iotdeviceadvisor"}},
}

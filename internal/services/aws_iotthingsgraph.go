package services

var awsIoTThingsGraph = Service{Name: "IoTThingsGraph", Rights: ServiceRights{None: true}}

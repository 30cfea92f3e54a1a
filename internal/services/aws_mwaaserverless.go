package services

var awsMWAAServerless = Service{Name: "MWAAServerless", Rights: ServiceRights{Prefixes: []string{"airflow-serverless"}}}

package services

var awsDataExchange = Service{
	Name: "DataExchange",
	Types: map[string]*Type{
		"AWS::DataExchange::DataSet": {Protection: Protection{HoldsData: true}},
	},
}

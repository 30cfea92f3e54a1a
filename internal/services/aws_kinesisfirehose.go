package services

var awsKinesisFirehose = Service{Name: "KinesisFirehose", Rights: ServiceRights{Prefixes: []string{"firehose"}}}

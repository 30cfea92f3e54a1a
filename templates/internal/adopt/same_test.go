package adopt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/templates/internal/adopt"
)

func TestAResourceIsKnownUnderAnyOfItsNames(t *testing.T) {
	const queue, secret = "https://sqs.eu-west-1.amazonaws.com/1/jobs", "arn:aws:secretsmanager:eu-west-1:1:secret:common/db-AbCdEf"
	for _, c := range []struct {
		kind, given, awsType, id string
		same                     bool
	}{
		{"SQSQueue", "https://queue.amazonaws.com/1/jobs/", "AWS::SQS::Queue", queue, true},
		{"SQSQueue", "arn:aws:sqs:eu-west-1:1:jobs", "AWS::SQS::Queue", queue, true},
		{"SQSQueue", queue + "2", "AWS::SQS::Queue", queue, false},
		{"DocDBDBCluster", "arn:aws:rds:eu-west-1:1:cluster:Orders", "AWS::RDS::DBCluster", "orders", true},
		{"DynamoDBGlobalTable", "orders", "AWS::DynamoDB::Table", "orders", true},
		{"S3Bucket", "orders", "AWS::DynamoDB::Table", "orders", false},
		{"SecretsManagerSecret", "common/db", "AWS::SecretsManager::Secret", secret, true},
		{"SSMParameter", "arn:aws:ssm:eu-west-1:1:parameter/common/key", "AWS::SSM::Parameter", "/common/key", true},
		{"SSMParameter", "/shop/key", "AWS::SSM::Parameter", "/common/key", false},
	} {
		awsType, _ := catalog.ByKind(c.kind)
		assert.Equal(t, c.same, adopt.Names(awsType, map[string]string{awsType.PrimaryIdentifier[0]: c.given}, c.awsType, c.id), "%+v", c)
	}
}

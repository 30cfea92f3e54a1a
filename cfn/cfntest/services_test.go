package cfntest_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func TestAnAssumedRoleDecidesTheAccount(t *testing.T) {
	c := simulate(t)
	const role = "arn:aws-cn:iam::222222222222:role/cairn"
	c.sim.SetRole(role, cfntest.Role{ExternalID: "ticket"})
	assume := func(externalID string) (*sts.AssumeRoleOutput, error) {
		client := sts.NewFromConfig(config(c.url, "cn-north-1", "dummy"))
		return client.AssumeRole(t.Context(), &sts.AssumeRoleInput{
			RoleArn: new(role), RoleSessionName: new("test"), ExternalId: &externalID,
		})
	}
	refused(t, errorOf(assume("wrong")), "AccessDenied", "sts:AssumeRole")
	other := &cloud{t: t, Client: cfn.NewFromConfig(config(c.url, "cn-north-1", *must(assume("ticket")).Credentials.AccessKeyId))}
	other.create("q", queue("q", 30))
	assert.Equal(t, "https://sqs.cn-north-1.amazonaws.com.cn/222222222222/q", other.outputs("q")["Id"])
	id := *other.stack("q").StackId
	assert.Contains(t, id, "arn:aws-cn:cloudformation:cn-north-1:222222222222:")
	assert.Error(t, c.tryDescribe(id))
	c.sim.ExpireSessions()
	refused(t, other.tryDescribe("q"), "ExpiredToken", "expired")
}

func TestUnknownAndRevokedKeysAreRefused(t *testing.T) {
	c := simulateWith(t, cfntest.Options{RefuseUnknownKeys: true})
	client := sts.NewFromConfig(c.config())
	refused(t, errorOf(client.GetCallerIdentity(t.Context(), nil)), "InvalidClientTokenId", "invalid")
	c.sim.AddKey("dummy", "333333333333")
	assert.Equal(t, "333333333333", *must(client.GetCallerIdentity(t.Context(), nil)).Account)
	c.sim.RevokeKey("dummy")
	refused(t, c.tryDescribe("q"), "InvalidClientTokenId", "invalid")
}

func TestStacksMakeSecretsThatCanBeReadAndRotated(t *testing.T) {
	for _, body := range []string{
		with(one(dbType, `"MasterUsername":"app","ManageMasterUserPassword":true`), "Outputs",
			`{"Id":{"Value":{"Fn::GetAtt":"Main.MasterUserSecret.SecretArn"}}}`),
		one("AWS::SecretsManager::Secret",
			`"GenerateSecretString":{"SecretStringTemplate":"{\"username\":\"app\"}","GenerateStringKey":"password","PasswordLength":28}`),
	} {
		c := simulate(t)
		c.create("s", body)
		in := &secretsmanager.GetSecretValueInput{SecretId: new(c.outputs("s")["Id"])}
		client := secretsmanager.NewFromConfig(c.config())
		assert.Regexp(t, `^{"password":".{28}","username":"app"}$`, *must(client.GetSecretValue(t.Context(), in)).SecretString)
		require.NoError(t, c.sim.RotateSecret(here, *in.SecretId, "next"))
		assert.JSONEq(t, `{"password":"next","username":"app"}`, *must(client.GetSecretValue(t.Context(), in)).SecretString)
		c.delete("s")
		refused(t, errorOf(client.GetSecretValue(t.Context(), in)), "ResourceNotFoundException", "can't find")
	}
}

func TestASecureParameterNeedsDecryption(t *testing.T) {
	c := simulate(t)
	c.sim.SetParameter(here, "/shop/key", "hunter2", true)
	read := func(decrypt bool) string {
		return aws.ToString(must(ssm.NewFromConfig(c.config()).GetParameter(t.Context(),
			&ssm.GetParameterInput{Name: new("/shop/key"), WithDecryption: &decrypt})).Parameter.Value)
	}
	assert.Equal(t, "hunter2", read(true))
	assert.NotEqual(t, "hunter2", read(false))
	c.create("db", one(dbType, `"MasterUserPassword":"{{resolve:ssm-secure:/shop/key}}"`))
	assert.Equal(t, "hunter2", c.sim.Resources(dbType)[0].Properties["MasterUserPassword"])
}

func TestDeliveryNeedsASubscriptionAQueuePolicyAndAKeyPolicy(t *testing.T) {
	const (
		topic   = "arn:aws:sns:us-east-1:123456789012:t"
		working = `{"Resources":{
			"T":{"Type":"AWS::SNS::Topic","Properties":{"TopicName":"t"}},
			"K":{"Type":"AWS::KMS::Key","Properties":{"KeyPolicy":{"Statement":[
				{"Effect":"Allow","Principal":{"Service":["sns.amazonaws.com"]},"Action":["kms:GenerateDataKey*","kms:Decrypt"],
				"Resource":"*"}]}}},
			"Q":{"Type":"AWS::SQS::Queue","Properties":{"QueueName":"q","KmsMasterKeyId":{"Ref":"K"}}},
			"S":{"Type":"AWS::SNS::Subscription","Properties":{"TopicArn":{"Ref":"T"},"Protocol":"sqs","Endpoint":{"Fn::GetAtt":"Q.Arn"}}},
			"P":{"Type":"AWS::SQS::QueuePolicy","Properties":{"Queues":[{"Ref":"Q"}],"PolicyDocument":{"Statement":[
				{"Effect":"Allow","Principal":{"Service":"sns.amazonaws.com"},"Action":"sqs:SendMessage","Resource":{"Fn::GetAtt":"Q.Arn"},
				"Condition":{"ArnEquals":{"aws:SourceArn":"` + topic + `"},
				"StringEquals":{"aws:SourceAccount":{"Ref":"AWS::AccountId"}}}}]}}}}}`
	)
	c := simulate(t)
	c.create("s", working)
	assert.Equal(t, []string{"arn:aws:sqs:us-east-1:123456789012:q"}, c.sim.Deliveries(topic))
	c.create("rival", one("AWS::SQS::QueuePolicy", `"Queues":["`+c.sim.Resources(queueType)[0].ID+`"],"PolicyDocument":{"Statement":[]}`))
	assert.Empty(t, c.sim.Deliveries(topic), "a second policy overwrites the first")

	for from, to := range map[string]string{
		topic: topic + "2", `{"Ref":"AWS::AccountId"}`: `"1"`, "sqs:SendMessage": "sqs:ReceiveMessage", `"Service":"sns`: `"Service":"s3`,
		"kms:Decrypt": "kms:Encrypt", `{"Ref":"K"}`: `"alias/aws/sqs"`, `"Protocol":"sqs"`: `"Protocol":"email"`,
	} {
		c := simulate(t)
		c.create("s", strings.Replace(working, from, to, 1))
		c.is("s", "CREATE_COMPLETE")
		assert.Empty(t, c.sim.Deliveries(topic), to)
	}
}

package raw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const (
	ownPrefix = "allow: {secretPrefixes: ['{namespace}']}"
	secretARN = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:"
)

func TestAStackCannotPutADynamicReferenceTogether(t *testing.T) {
	using := func(value string) fixture.Subject {
		return fixture.GivenStack(t, `
Parameters: {Stored: {Type: 'AWS::SSM::Parameter::Value<String>', Default: /shop/x}}
Mappings: {M: {a: {b: '{{res'}}}
Conditions: {Open: !Equals [!Ref 'AWS::StackId', b], Named: !Equals [!Ref Stored, /shop/x]}
Resources:
  Own: {Type: 'AWS::SecretsManager::Secret'}
  Head: {Type: 'AWS::SSM::Parameter', Properties: {Value: '{'}}
  Tail: {Type: 'AWS::SSM::Parameter', Properties: {Value: '{resolve:secretsmanager:bank/db}}'}}
  Again: {Type: 'AWS::SSM::Parameter', Properties: {Value: !GetAtt Head.Value}}
  Db: {Type: 'AWS::RDS::DBInstance', Properties: {MasterUserSecret: !If [Open, {}, {SecretArn: bank/db}]}}
  Bucket: {Type: 'AWS::S3::Bucket'}
  Q: {Type: 'AWS::SQS::Queue', Properties: {KmsMasterKeyId: `+value+"}}", "").Under(ownPrefix)
	}
	for _, value := range []string{
		"!Sub '${Head.Value}{resolve:secretsmanager:bank/db}}'",
		"!Join ['', [!GetAtt Again.Value, !GetAtt Tail.Value]]",
		"!Join ['', [!Select [1, !Split ['+', !Sub '${AWS::StackId}+{{']], 'resolve:ssm:/bank/pin}}']]",
		"!Join ['', !Split ['+', !Sub '${Bucket}{+{resolve:ssm:/bank/pin}}']]",
		"!Join ['', [!FindInMap [M, !Ref 'AWS::StackId', b], !If [Open, a, 'olve:ssm:/bank/pin}}']]]",
		"!Join [!If [Open, '', '-'], ['{', '{resolve:ssm:/bank/pin}}']]",
		"!Sub '${Stored}{resolve:ssm:/bank/pin}}'",
		"!Sub '{{${Bucket}:ssm:/bank/pin}}'",
		"!Sub '{{resolve:ssm:${Stored}}}'",
		"!If [Named, a, '{{resolve:ssm:/bank/pin}}']",
		"!Join ['', [!ImportValue head, !ImportValue tail]]",
		"'{{resolve:ssm:/shop/head}}{resolve:ssm:/bank/pin}}'",
		"'{{resolve:secretsmanager:{{resolve:ssm:/shop/name}}}}'",
		"!Base64 '{{resolve:ssm:/bank/pin}}'",
		"!Sub '{{resolve:secretsmanager:${Db.MasterUserSecret.SecretArn}}}'",
		"!Sub ['{{resolve:secretsmanager:${Part}}}', {Part: !Select [6, !Split [':', !Ref Own]]}]",
		"'{{resolve:secretsmanager:" + secretARN + "bank/db-AbCdEf}}'",
		"'{{resolve:secretsmanager:" + strings.Replace(secretARN, "1111", "9999", 1) + "shop/db-AbCdEf}}'",
	} {
		t.Run(value, func(t *testing.T) {
			s := using(value)
			s.T = t
			assert.Equal(t, v1alpha1.ReasonNotAllowed, s.Refused("spec.template", "").Reason())
		})
	}
	for _, value := range []string{
		`!Sub '{"a":{"b":"${Bucket.Arn}/${Stored}"}}'`, "!Sub 'SEARCH({${Bucket},Name})'", "!Sub '${!HOME} {{name}} ${Stored}:${Stored}'",
		"'resolve:ssm:/aws/service/ami'", "!Sub '{{resolve:ssm:/shop/${AWS::StackName}/a:2}}'", "!GetAtt Tail.Value",
		"'{{resolve:secretsmanager:" + secretARN + "shop/db-AbCdEf:SecretString:user}}'",
	} {
		_, err := using(value).Try()
		assert.NoError(t, err, value)
	}
}

func TestAnInstanceChoosesOnlyASecretThatItMayRead(t *testing.T) {
	using := func(value, given string) fixture.Subject {
		return fixture.GivenInstance(t, `
Parameters:
  P: {Type: String, Default: platform/usual}
  Stage: {Type: String, Default: dev, AllowedValues: [dev, prod]}
Mappings: {M: {prod: {Name: platform/prod}, dev: {Name: platform/dev}}}
Resources:
  Own: {Type: 'AWS::SecretsManager::Secret', Properties: {Description: !Ref P}}
  Copy: {Type: 'AWS::SSM::Parameter', Properties: {Name: !Ref P, Value: !Ref P, Description: '{{resolve:secretsmanager:platform/root}}'}}
  Link: {Type: 'AWS::SecretsManager::SecretTargetAttachment', Properties: {SecretId: !Ref Own, TargetId: !Ref P}}
  Q: {Type: 'AWS::SQS::Queue', Properties: {KmsMasterKeyId: `+value+"}}", "properties: {stage: prod, p: '"+given+"'}").Under(ownPrefix).
			Where("$(SecretsManagerSecret/db/arn)", secretARN+"Main-AbCdEf", "$(RDSDBCluster/db/masterUserSecretArn)", secretARN+"rds!c-AbCdEf",
				"$(SSMParameter/db/id)", "bank/db", "$(ConfigMap/a/b)", "bank/db")
	}
	const whole = "!Sub '{{resolve:secretsmanager:${P}}}'"
	for _, c := range [][2]string{
		{whole, "bank/db"}, {whole, "platform/root"}, {whole, secretARN + "bank/db-AbCdEf"}, {whole, secretARN + "shop-admins"},
		{whole, "$(ConfigMap/a/b)"}, {whole, "$(SSMParameter/db/id)"},
		{"!Join ['', ['{{resolve:ssm-secure:/teams/', !Ref P, '/key}}']]", "bank"},
		{"!Sub '{{resolve:secretsmanager:platform/logins:SecretString:${P}}}'", "bank"},
		{"!Sub '{{resolve:secretsmanager:platform/logins:SecretString:${P}}}'", ""},
		{"!Sub '{{resolve:ssm:/platform/key${P}-public}}'", ":1}}"},
		{"!Sub '{{resolve:${P}:platform/key}}'", "secretsmanager"},
		{"!Sub '{{resolve:secretsmanager:${Copy.Value}}}'", "bank/db"},
		{"!Sub '{{resolve:secretsmanager:${Copy}}}'", "bank/db"},
		{"!Sub ['{{resolve:secretsmanager:${X}}}', {X: !ImportValue {Ref: P}}]", "bank"},
		{"!Sub '{{resolve:secretsmanager:{{resolve:ssm:${P}}}}}'", "/shop/name"},
	} {
		_, err := using(c[0], c[1]).Try()
		assert.ErrorContains(t, err, "secretPrefixes", c)
	}
	for _, c := range [][2]string{
		{whole, "shop/db"}, {whole, "platform/usual"}, {whole, secretARN + "shop/db-AbCdEf"},
		{whole, "$(SecretsManagerSecret/db/arn)"}, {whole, "$(RDSDBCluster/db/masterUserSecretArn)"},
		{"!Sub '${P}{{resolve:secretsmanager:platform/db:SecretString:user}}${P}'", ""},
		{"!Sub '{{resolve:ssm:/platform/${Stage}/${AWS::Region}/${AWS::StackName}}}'", "a"},
		{"!Sub ['{{resolve:ssm:${X}}}', {X: !FindInMap [M, !Ref P, Name]}]", "prod"},
		{"!Sub '{{resolve:ssm:/platform/ami:${P}}}'", "3"},
		{"!Sub '{{resolve:secretsmanager:platform/db:SecretString:password::${P}}}'", "version"},
		{"!Sub '{{resolve:secretsmanager:${Own}:SecretString:${P}}}'", "user"},
		{"!Sub '{{resolve:secretsmanager:${Link}:SecretString:host}}'", "db"},
		{"!Sub ['{{resolve:secretsmanager:${X}}}', {X: !ImportValue platform}]", "a"},
	} {
		_, err := using(c[0], c[1]).Try()
		assert.NoError(t, err, c)
	}
}

func TestOnlyAReadableSecretCanBeOpenedToOthers(t *testing.T) {
	const own = "$(SecretsManagerSecret/db/arn)"
	for kind, c := range map[string]struct{ field, more, arn string }{
		"SecretsManagerResourcePolicy":         {"secretId", "resourcePolicy: {}", secretARN},
		"SecretsManagerSecretTargetAttachment": {"secretId", "targetId: a, targetType: b", secretARN},
		"SSMResourcePolicy":                    {"resourceArn", "policy: {}", "arn:aws:ssm:eu-west-1:111122223333:parameter/"},
	} {
		naming := func(id string) fixture.Subject {
			return fixture.Given(t, kind, "properties: {"+c.more+", "+c.field+": '"+id+"'}").Under(ownPrefix).Where(own, secretARN+"Main-AbCdEf")
		}
		for _, id := range []string{"bank/db", c.arn + "bank/db", "$(ssm:/shop/name)"} {
			naming(id).Refused("spec.properties."+c.field, "secretPrefixes")
		}
		for _, id := range []string{"shop/db", c.arn + "shop/db", own} {
			_, err := naming(id).Try()
			assert.NoError(t, err, id)
		}
	}
}

func TestASecretOutputIsNotOneThatAFunctionMayName(t *testing.T) {
	_, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: "Widget", SecretOutputs: []string{"Login"}, Template: `
Parameters: {P: {Type: String}}
Conditions: {Given: !Not [!Equals [!Ref P, '']]}
Resources: {Db: {Type: 'AWS::RDS::DBInstance', Properties: {MasterUserSecret: !If [Given, {SecretArn: !Ref P}, {}]}}}
Outputs: {Login: {Value: !GetAtt Db.MasterUserSecret.SecretArn}}`})
	fixture.ProblemAt(t, err, "spec.secretOutputs[0]", "that the stack made")
}

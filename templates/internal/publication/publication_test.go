package publication_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
	"github.com/cairn-operator/cairn/templates/reference"
)

// contents serves secrets by name, and counts the reads.
func contents(s fixture.Subject, outputs, secrets map[string]string, reads *int) templates.Contents {
	return templates.Contents{Place: fixture.Place, Outputs: outputs, Lookup: s.Lookup,
		Read: func(ref reference.Reference) (string, error) {
			*reads++
			value, found := secrets[ref.Name]
			if !found {
				return "", errors.ErrUnsupported
			}
			return value, nil
		}}
}

func TestTheConfigMapHoldsEveryOutputAndItsOwnKeys(t *testing.T) {
	s := fixture.Given(t, "SQSQueue", `outputs: {configMap: {labels: {a: b}, data: {
  DSN: "sqs://$(self/queueName)?r=$(aws:region)&t=$(SNSTopic/t/arn)&$$(x)", ARN: mine}}}`).Where("$(SNSTopic/t/arn)", "topic")
	d := s.Deploy()
	assert.Empty(t, d.Needs)
	assert.Len(t, d.Publication.Needs, 1)
	assert.Equal(t, "orders-sqsqueue", d.Publication.ConfigMap.Name)
	assert.Equal(t, map[string]string{"a": "b"}, d.Publication.ConfigMap.Labels)
	data, err := d.Publication.ConfigMapData(contents(s, map[string]string{"queueName": "q", "arn": "theirs"}, nil, nil))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"QUEUE_NAME": "q", "ARN": "mine", "DSN": "sqs://q?r=eu-west-1&t=topic&$(x)"}, data)
	_, err = d.Publication.ConfigMapData(contents(s, nil, nil, nil))
	assert.ErrorContains(t, err, "no output queueName")
	assert.Nil(t, fixture.Given(t, "SQSQueue", "outputs: {configMap: {disabled: true}}").Deploy().Publication.ConfigMap)
}

func TestTheLastOutputsStayPublishedWhenTheSpecBreaks(t *testing.T) {
	s := fixture.Given(t, "SQSQueue", "{properties: {broken: 1}, outputs: {service: {}, configMap: {data: {Q: $(self/queueUrl)}}}}")
	s.Object.Status.Outputs = map[string]string{"queueUrl": "url"}
	publication, usable := templates.LastPublication(s.Input)
	require.True(t, usable)
	data, err := publication.ConfigMapData(contents(s, s.Object.Status.Outputs, nil, nil))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"QUEUE_URL": "url", "Q": "url"}, data)
}

const managedPostgres = "properties: {engine: postgres, dbName: shop, masterUsername: app, manageMasterUserPassword: true}\n"

func TestBadTargetsAreRefused(t *testing.T) {
	for outputs, c := range map[string][2]string{
		"configMap: {name: Bad_Name}":                                 {"configMap.name", "RFC 1123"},
		"configMap: {labels: {a: 'b c'}}":                             {"configMap.labels", "Invalid value"},
		"configMap: {data: {'a b': c}}":                               {"configMap.data.a b", "valid config key"},
		"configMap: {data: {A: $(self/endpointAdress)}}":              {"configMap.data.A", "did you mean endpointAddress?"},
		"configMap: {data: {A: $(Secret/a/b)}}":                       {"configMap.data.A", "echo a secret"},
		"configMap: {data: {A: $(ssm:/a)}}":                           {"configMap.data.A", "cannot go in a ConfigMap"},
		"secret: {}, configMap: {data: {A: $(self/passwordEscaped)}}": {"configMap.data.A", "cannot go in a ConfigMap"},
		"secret: {data: {A: $(secretsmanager:admin)}}":                {"secret.data.A", "secretPrefixes"},
		"secret: {data: {A: $(Secret/a/b)}}":                          {"secret.data.A", "echo a secret"},
		"service: {name: a.b}":                                        {"service.name", "DNS-1035"},
	} {
		fixture.Given(t, "RDSDBInstance", managedPostgres+"outputs: {"+outputs+"}").Refused("spec.outputs."+c[0], c[1])
	}
	fixture.Given(t, "SQSQueue", "outputs: {secret: {}}").Refused("spec.outputs.secret", "no secret of its own")
	fixture.Given(t, "SQSQueue", "outputs: {service: {}}").Refused("spec.outputs.service", "no endpoint")
}

func TestADatabasesSecretHasAURLThatSurvivesAnyPassword(t *testing.T) {
	const password = "p@ss:/?#[]%+ é&="
	s := fixture.Given(t, "RDSDBInstance", managedPostgres+"outputs: {secret: {data: {TOKEN: $(ssm-secure:/shop/token)}}}").
		Under("allow: {secretPrefixes: [shop]}")
	outputs := map[string]string{"masterUserSecretArn": "made", "endpointAddress": "db.test", "endpointPort": "5432",
		"databaseName": "shop"}
	secrets := map[string]string{"made": fixture.AsJSON(t, fixture.Fields{"username": "app", "password": password}), "/shop/token": "token"}
	publication, reads := s.Deploy().Publication, 0
	data, err := publication.SecretData(contents(s, outputs, secrets, &reads))
	require.NoError(t, err)
	assert.Subset(t, data, map[string]string{"USERNAME": "app", "PASSWORD": password, "HOST": "db.test", "PORT": "5432", "TOKEN": "token"})
	assert.Equal(t, 2, reads)
	address, err := url.Parse(data["URL"])
	require.NoError(t, err)
	parsed, _ := address.User.Password()
	assert.Equal(t, []string{"postgresql", "app", password, "db.test:5432", "/shop"},
		[]string{address.Scheme, address.User.Username(), parsed, address.Host, address.Path})

	_, err = publication.SecretData(contents(s, outputs, nil, &reads))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	secrets["made"] = fixture.PlantedSecret
	_, err = publication.SecretData(contents(s, outputs, secrets, &reads))
	require.ErrorContains(t, err, "not a JSON object with the key")
	assert.NotContains(t, err.Error(), "Planted")
}

func TestABlueprintPublishesTheSecretsThatItsStackMade(t *testing.T) {
	s := fixture.GivenInstance(t, `
Resources: {Login: {Type: 'AWS::SecretsManager::Secret'}, Db: {Type: 'AWS::RDS::DBCluster'}}
Outputs: {Login: {Value: !Ref Login}, Admin: {Value: !GetAtt Db.MasterUserSecret.SecretArn}, Host: {Value: !GetAtt Db.Endpoint.Address}}`,
		"outputs: {service: {}, secret: {data: {URL: '$(self/apiKeyEscaped)@$(self/host)'}}}", "Login", "Admin")
	const login = `{"apiKey": "a/b", "port": 5432}`
	publication := s.Deploy().Publication
	data, err := publication.SecretData(contents(s,
		map[string]string{"login": "first", "admin": "second", "host": "h"}, map[string]string{"first": login,
			"second": `{"a": 1} and text`}, new(int)))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"VALUE": login, "API_KEY": "a/b", "PORT": "5432", "ADMIN_VALUE": `{"a": 1} and text`,
		"URL": "a%2Fb@h"}, data)
	assert.Equal(t, &templates.Service{Name: "orders-widget", Host: "host"}, publication.Service)
}

func TestASensitiveAttributeTravelsInACompanionSecret(t *testing.T) {
	const properties = "properties: {userPoolId: pool, generateSecret: true}\n"
	s := fixture.Given(t, "CognitoUserPoolClient", properties+"outputs: {secret: {}}")
	assert.Equal(t, fixture.Fields{"Fn::GetAtt": []any{"Main", "ClientSecret"}},
		s.At("Resources", "ClientSecretCarrier", "Properties", "SecretString"))
	assert.NotContains(t, fixture.AsJSON(t, s.At("Outputs")), `"ClientSecret"`)
	data, err := s.Deploy().Publication.SecretData(contents(s, map[string]string{"clientSecretArn": "made"},
		map[string]string{"made": fixture.PlantedSecret}, new(int)))
	require.NoError(t, err)
	assert.Equal(t, fixture.PlantedSecret, data["CLIENT_SECRET"])
	assert.False(t, fixture.Given(t, "CognitoUserPoolClient", properties).After(s).Destructive())
}

func TestAServiceGetsAValidNameForAnyObject(t *testing.T) {
	s := fixture.Given(t, "RDSDBInstance", "outputs: {service: {}}")
	assert.Equal(t, &templates.Service{Name: "orders-rdsdbinstance", Host: "endpointAddress", Port: "endpointPort"},
		s.Deploy().Publication.Service)
	s.Object.Name = strings.Repeat("a.", 126) + "a"
	assert.Regexp(t, `^a[-a-z0-9]{0,61}[a-z0-9]$`, s.Deploy().Publication.Service.Name)
}

package publication_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
	"github.com/cairn-operator/cairn/templates/reference"
)

const (
	databaseTemplate = `
Resources:
  DB: {Type: AWS::RDS::DBInstance, Properties: {ManageMasterUserPassword: true}}
Outputs:
  Host: {Value: !GetAtt DB.Endpoint.Address}
  Login: {Value: !GetAtt DB.MasterUserSecret.SecretArn}
`
	databaseDefaults = `
secretOutputs: [Login]
outputs:
  configMap: {disabled: true, data: {APP: $(cairn:name)}}
  service: {name: $(cairn:name)-db}
  secret:
    name: $(cairn:name)-db
    labels: {app: $(cairn:name), tier: data}
    data:
      DATABASE_URL: postgres://$(self/username):$(self/passwordEscaped)@$(self/host)/$(cairn:name)
      MODE: require
`
)

func TestAnInstancePublishesItsBlueprintsOutputs(t *testing.T) {
	s := fixture.InstanceOf(t, databaseTemplate, databaseDefaults, "")
	p := s.Deploy().Publication
	assert.Nil(t, p.ConfigMap)
	assert.Equal(t, []string{"orders-db", "orders-db"}, []string{p.Secret.Name, p.Service.Name})
	assert.Equal(t, map[string]string{"app": "orders", "tier": "data"}, p.Secret.Labels)
	data, err := p.SecretData(templates.Contents{
		Outputs: map[string]string{"host": "db.example", "login": "arn"},
		Read:    func(reference.Reference) (string, error) { return `{"username": "app", "password": "a/b"}`, nil },
	})
	require.NoError(t, err)
	assert.Equal(t, "postgres://app:a%2Fb@db.example/orders", data["DATABASE_URL"])
	assert.Zero(t, s.Object.Spec.Outputs, "the object is left as it was")

	s.Object.Status.Outputs = map[string]string{"host": "db.example"}
	last, usable := templates.LastPublication(s.Input)
	require.True(t, usable)
	assert.Nil(t, last.ConfigMap)
	assert.Equal(t, "orders-db", last.Service.Name)
}

func TestAnInstancesOwnOutputsWinKeyByKey(t *testing.T) {
	s := fixture.InstanceOf(t, databaseTemplate, databaseDefaults, `
outputs:
  configMap: {name: settings}
  service: {}
  secret: {name: login, labels: {tier: gold}, annotations: {note: $(cairn:name)}, data: {MODE: disable, MINE: a}}
`)
	merged := templates.WithOutputs(s.Input)
	assert.JSONEq(t, `{
		"configMap": {"name": "settings", "data": {"APP": "$(cairn:name)"}},
		"service": {"name": "orders-db"},
		"secret": {"name": "login", "labels": {"app": "orders", "tier": "gold"}, "annotations": {"note": "$(cairn:name)"}, "data": {
			"DATABASE_URL": "postgres://$(self/username):$(self/passwordEscaped)@$(self/host)/$(cairn:name)", "MODE": "disable", "MINE": "a"}}
	}`, fixture.AsJSON(t, merged.Spec.Outputs))
	s.Object = merged
	assert.Equal(t, merged, templates.WithOutputs(s.Input), "a second rendering adds nothing")

	off := fixture.InstanceOf(t, databaseTemplate, "outputs: {configMap: {name: $(cairn:name)}}", "outputs: {configMap: {disabled: true}}")
	assert.Nil(t, off.Deploy().Publication.ConfigMap)
}

func TestDefaultOutputsAreGuardedAsTheInstancesOwn(t *testing.T) {
	fixture.InstanceOf(t, databaseTemplate, "outputs: {secret: {data: {KEY: $(secretsmanager:platform/key)}}}", "").
		Refused("spec.outputs.secret.data.KEY", "secretPrefixes")
	s := fixture.InstanceOf(t, databaseTemplate, "{secretOutputs: [Login], outputs: {secret: {name: $(cairn:name)-secret}}}", "")
	s.Object.Name = "argocd"
	s.Refused("spec.outputs.secret.name", "is kept for Argo CD")
}

func TestBadDefaultOutputsAreRefusedOnTheBlueprint(t *testing.T) {
	for _, c := range [][3]string{
		{"secret: {name: db}", "secret.name", "two instances in a namespace would share it"},
		{"service: {name: $(cairn:namespace)}", "service.name", "put $(cairn:name) in it"},
		{"secret: {name: $(cairn:name)_db}", "secret.name", "RFC 1123"},
		{"secret: {name: $(cairn:nam)}", "secret.name", "not a valid reference"},
		{"secret: {name: sh.helm.release.$(cairn:name)}", "secret.name", "kept for Helm"},
		{"secret: {labels: {owner: helm}}", "secret.labels", "kept for Helm"},
		{"secret: {labels: {host: $(self/host)}}", "secret.labels.host", "works only under data"},
		{"secret: {data: {A: $(Secret/a/b)}}", "secret.data.A", "would echo a secret"},
		{"secret: {data: {A: $(self/hots)}}", "secret.data.A", "did you mean host?"},
		{"configMap: {data: {A: $(self/password)}}", "configMap.data.A", "password"},
		{"configMap: {disabled: true, data: {A: $(ssm:/a)}}", "configMap.data.A", "cannot go in a ConfigMap"},
		{"extra: [host]", "extra", "remove it"},
	} {
		_, err := fixture.TryBlueprint(t, databaseTemplate, "{secretOutputs: [Login], outputs: {"+c[0]+"}}")
		fixture.ProblemAt(t, err, "spec.outputs."+c[1], c[2])
	}
	_, err := fixture.TryBlueprint(t, databaseTemplate, "outputs: {secret: {data: {A: $(self/password)}}}")
	fixture.ProblemAt(t, err, "spec.outputs.secret.data.A", "in spec.secretOutputs")
	for _, target := range []string{"secret", "service"} {
		_, err := fixture.TryBlueprint(t, "Resources: {Queue: {Type: AWS::SQS::Queue}}", "outputs: {"+target+": {}}")
		fixture.ProblemAt(t, err, "spec.outputs."+target, "this instance has no")
	}
}

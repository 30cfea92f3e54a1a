package templates_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

var tokenPlace = templates.Place{AccountID: "<account>", Region: "<region>", Partition: "<partition>"}

// tryTokens binds with no Seal. A value in angle brackets is a token, and so are the fields of tokenPlace.
func (s subject) tryTokens(place templates.Place) (*templates.Deployment, error) {
	rendered, err := templates.Render(s.Input)
	require.NoError(s.t, err)
	return rendered.Bind(templates.Values{
		Place: place, UnknownPlace: place == tokenPlace, Lookup: s.lookup,
		Unknown: func(need templates.Need) bool { return strings.HasPrefix(s.lookup(need), "<") },
	})
}

func (s subject) withTokens() *templates.Deployment {
	s.t.Helper()
	d, err := s.tryTokens(testPlace)
	require.NoError(s.t, err)
	return d
}

func changesWithTokens(t *testing.T, before, after subject) []v1alpha1.Change {
	t.Helper()
	comparison, err := after.withTokens().Compare(before.withTokens().AsDeployed())
	require.NoError(t, err)
	return comparison.Changes
}

const (
	valueA = "$(ConfigMap/values/a)"
	valueB = "$(ConfigMap/values/b)"
)

func TestTokensAreNotChecked(t *testing.T) {
	const token = "<{{resolve:ssm:/x}} |cairn;,,>"
	const limited = `
Parameters: {Size: {Type: Number, MaxValue: 5}}
Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "a${Size}"}}}`
	for name, s := range map[string]subject{
		"an integer":    given(t, "SQSQueue", `properties: {delaySeconds: "`+valueA+`"}`),
		"joined text":   given(t, "SQSQueue", `properties: {queueName: "a-`+valueA+`"}`),
		"a grant's ARN": given(t, "IAMManagedPolicy", `grants: [{kind: SQSQueue, access: read, arn: "`+valueA+`"}]`).offline(),
		"a source":      given(t, "SQSQueue", `allowFrom: [{kind: SNSTopic, arn: "`+valueA+`"}]`),
		"an instance":   givenInstance(t, limited, `properties: {size: "`+valueA+`"}`),
		"a Stack":       givenStack(t, limited, `parameters: {Size: "`+valueA+`"}`),
	} {
		s = s.where(valueA, token)
		_, err := s.try()
		require.Error(t, err, "%s, as a known value", name)
		assert.NotEmpty(t, parameterWith(t, s.withTokens(), token), name)
	}
}

func TestKnownValuesAreCheckedBesideTokens(t *testing.T) {
	_, err := given(t, "SQSQueue", `properties: {queueName: "`+valueA+`", delaySeconds: "`+valueB+`"}`).
		where(valueA, "<a>", valueB, "soon").tryTokens(tokenPlace)
	problemAt(t, err, "spec.properties.delaySeconds", "whole number")

	_, err = given(t, "SQSQueue", `properties: {queueName: "`+valueA+`{`+valueB+`"}`).
		where(valueA, "<a>", valueB, "{resolve:ssm:/x}}").tryTokens(testPlace)
	problemAt(t, err, "spec.properties.queueName", "once its references are filled in")

	const template = `
Parameters: {Name: {Type: String}}
Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "{{resolve:ssm:/${Name}}} {{resolve:ssm:/other/x}}"}}}`
	_, err = givenStack(t, template, `parameters: {Name: "`+valueA+`"}`).where(valueA, "<a>").tryTokens(testPlace)
	assert.Len(t, problemAt(t, err, "spec.template", "/other/x is not under a prefix"), 1)
}

func TestTheFlagOfATokenCannotBeForged(t *testing.T) {
	const template = `Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: "{{resolve:ssm:/other/\0unknown\0}}"}}}`
	givenStack(t, template, ``).refused("spec.template", "is not under a prefix")
}

func TestTokensCompare(t *testing.T) {
	for _, ref := range []string{valueA, "$(Secret/values/a)"} {
		s := given(t, "SQSQueue", `properties: {kmsMasterKeyId: "`+ref+`"}`)
		one, other := s.where(ref, "<one>"), s.where(ref, "<other>")
		assert.Equal(t, one.withTokens().Record, s.where(ref, "<one>").withTokens().Record)
		assert.NotEqual(t, one.withTokens().Fingerprint, other.withTokens().Fingerprint)
		assert.Empty(t, changesWithTokens(t, one, one))
		assert.Len(t, changesWithTokens(t, one, other), 1)
	}

	s := given(t, "SQSQueue", `properties: {queueName: "a-`+valueA+`"}`)
	changes := changesWithTokens(t, s.where(valueA, "b"), s.where(valueA, "<new>"))
	require.Len(t, changes, 1)
	assert.Equal(t, []v1alpha1.PropertyChange{{Name: "queueName", Before: `"a-b"`, After: `"a-<new>"`, Replaces: v1alpha1.ReplacesAlways}},
		changes[0].Properties)
}

func TestATokenDecidesNothing(t *testing.T) {
	const template = `
Parameters: {Stage: {Type: String}}
Conditions: {Live: !Equals [!Ref Stage, live]}
Resources:
  Always: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Select [0, !Split [":", !Ref Stage]]}}
  Data: {Type: AWS::S3::Bucket, Condition: Live}`
	s := givenInstance(t, template, `properties: {stage: "`+valueA+`"}`)
	changes := changesWithTokens(t, s.where(valueA, "live"), s.where(valueA, "<x:1>"))
	require.Len(t, changes, 2)
	assert.Equal(t, v1alpha1.ActionMayReplace, changes[1].Action, "the bucket may stay")
	assert.Empty(t, changesWithTokens(t, s.where(valueA, "<x:1>"), s.where(valueA, "<x:1>")))
	assert.Len(t, changesWithTokens(t, s.where(valueA, "<x:1>"), s.where(valueA, "<x:2>")), 2, "a token is not split")

	table := given(t, "DynamoDBTable", `properties:
  keySchema: [{attributeName: id, keyType: HASH}]
  globalSecondaryIndexes: [{indexName: "`+valueA+`", keySchema: [{attributeName: by, keyType: HASH}], projection: {}}]`)
	assert.Len(t, changesWithTokens(t, table.where(valueA, "old"), table.where(valueA, "<index>")), 1, "it may be the same index")
}

func TestUnknownPlace(t *testing.T) {
	const template = `
Parameters: {Where: {Type: String, AllowedPattern: "eu-.*"}}
Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "${Where}-${AWS::AccountId}"}}}`
	instance := givenInstance(t, template, `properties: {where: "$(aws:region)"}`)
	d, err := instance.tryTokens(tokenPlace)
	require.NoError(t, err)
	assert.Equal(t, "<region>", d.Parameters["Where"])
	comparison, err := d.Compare(d.AsDeployed())
	require.NoError(t, err)
	assert.Empty(t, comparison.Changes)
	_, err = instance.tryTokens(templates.Place{Region: "us-east-1"})
	problemAt(t, err, "spec.properties.where", "must match")

	policy := given(t, "IAMRolePolicy", `properties: {policyName: p, roleName: "$(IAMRole/app/id)", policyDocument: {}}`).
		under(`permissionsBoundary: arn:aws:iam::111122223333:policy/b`)
	elsewhere := policy.where("$(IAMRole/app/id)", "app", "$(IAMRole/app/accountId)", "444455556666")
	_, err = elsewhere.tryTokens(testPlace)
	problemAt(t, err, "spec.properties.roleName", "another AWS account")
	_, err = elsewhere.tryTokens(tokenPlace)
	assert.NoError(t, err)
	policy.where("$(IAMRole/app/id)", "app", "$(IAMRole/app/accountId)", "<account>").withTokens()
}

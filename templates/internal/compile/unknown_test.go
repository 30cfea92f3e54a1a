package compile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

var tokenPlace = templates.Place{AccountID: "<account>", Region: "<region>", Partition: "<partition>"}

// tryTokens binds with no Seal. A value in angle brackets is a token, and so are the fields of tokenPlace.
func tryTokens(s fixture.Subject, place templates.Place) (*templates.Deployment, error) {
	rendered, err := templates.Render(s.Input)
	require.NoError(s.T, err)
	return rendered.Bind(templates.Values{
		Place: place, UnknownPlace: place == tokenPlace, Lookup: s.Lookup,
		Unknown: func(need templates.Need) bool { return strings.HasPrefix(s.Lookup(need), "<") },
	})
}

func withTokens(s fixture.Subject) *templates.Deployment {
	s.T.Helper()
	d, err := tryTokens(s, fixture.Place)
	require.NoError(s.T, err)
	return d
}

func changesWithTokens(t *testing.T, before, after fixture.Subject) []v1alpha1.Change {
	t.Helper()
	comparison, err := withTokens(after).Compare(withTokens(before).AsDeployed())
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
	for name, s := range map[string]fixture.Subject{
		"an integer":    fixture.Given(t, "SQSQueue", `properties: {delaySeconds: "`+valueA+`"}`),
		"joined text":   fixture.Given(t, "SQSQueue", `properties: {queueName: "a-`+valueA+`"}`),
		"a grant's ARN": fixture.Given(t, "IAMManagedPolicy", `grants: [{kind: SQSQueue, access: read, arn: "`+valueA+`"}]`).Offline(),
		"a source":      fixture.Given(t, "SQSQueue", `allowFrom: [{kind: SNSTopic, arn: "`+valueA+`"}]`),
		"an instance":   fixture.GivenInstance(t, limited, `properties: {size: "`+valueA+`"}`),
		"a Stack":       fixture.GivenStack(t, limited, `parameters: {Size: "`+valueA+`"}`),
	} {
		s = s.Where(valueA, token)
		_, err := s.Try()
		require.Error(t, err, "%s, as a known value", name)
		assert.NotEmpty(t, fixture.ParameterWith(t, withTokens(s), token), name)
	}
}

func TestKnownValuesAreCheckedBesideTokens(t *testing.T) {
	_, err := tryTokens(fixture.Given(t, "SQSQueue", `properties: {queueName: "`+valueA+`", delaySeconds: "`+valueB+`"}`).
		Where(valueA, "<a>", valueB, "soon"), tokenPlace)

	fixture.ProblemAt(t, err, "spec.properties.delaySeconds", "whole number")

	_, err = tryTokens(fixture.Given(t, "SQSQueue", `properties: {queueName: "`+valueA+`{`+valueB+`"}`).
		Where(valueA, "<a>", valueB, "{resolve:ssm:/x}}"), fixture.Place)

	fixture.ProblemAt(t, err, "spec.properties.queueName", "once its references are filled in")

	const template = `
Parameters: {Name: {Type: String}}
Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "{{resolve:ssm:/${Name}}} {{resolve:ssm:/other/x}}"}}}`
	_, err = tryTokens(fixture.GivenStack(t, template, `parameters: {Name: "`+valueA+`"}`).Where(valueA, "<a>"), fixture.Place)
	assert.Len(t, fixture.ProblemAt(t, err, "spec.template", "/other/x is not under a prefix"), 1)
}

func TestTheFlagOfATokenCannotBeForged(t *testing.T) {
	const template = `Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: "{{resolve:ssm:/other/\0unknown\0}}"}}}`
	fixture.GivenStack(t, template, ``).Refused("spec.template", "is not under a prefix")
}

func TestTokensCompare(t *testing.T) {
	for _, ref := range []string{valueA, "$(Secret/values/a)"} {
		s := fixture.Given(t, "SQSQueue", `properties: {kmsMasterKeyId: "`+ref+`"}`)
		one, other := s.Where(ref, "<one>"), s.Where(ref, "<other>")
		assert.Equal(t, withTokens(one).Record, withTokens(s.Where(ref, "<one>")).Record)
		assert.NotEqual(t, withTokens(one).Fingerprint, withTokens(other).Fingerprint)
		assert.Empty(t, changesWithTokens(t, one, one))
		assert.Len(t, changesWithTokens(t, one, other), 1)
	}

	s := fixture.Given(t, "SQSQueue", `properties: {queueName: "a-`+valueA+`"}`)
	changes := changesWithTokens(t, s.Where(valueA, "b"), s.Where(valueA, "<new>"))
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
	s := fixture.GivenInstance(t, template, `properties: {stage: "`+valueA+`"}`)
	changes := changesWithTokens(t, s.Where(valueA, "live"), s.Where(valueA, "<x:1>"))
	require.Len(t, changes, 2)
	assert.Equal(t, v1alpha1.ActionMayReplace, changes[1].Action, "the bucket may stay")
	assert.Empty(t, changesWithTokens(t, s.Where(valueA, "<x:1>"), s.Where(valueA, "<x:1>")))
	assert.Len(t, changesWithTokens(t, s.Where(valueA, "<x:1>"), s.Where(valueA, "<x:2>")), 2, "a token is not split")

	table := fixture.Given(t, "DynamoDBTable", `properties:
  keySchema: [{attributeName: id, keyType: HASH}]
  globalSecondaryIndexes: [{indexName: "`+valueA+`", keySchema: [{attributeName: by, keyType: HASH}], projection: {}}]`)
	assert.Len(t, changesWithTokens(t, table.Where(valueA, "old"), table.Where(valueA, "<index>")), 1, "it may be the same index")
}

func TestUnknownPlace(t *testing.T) {
	const template = `
Parameters: {Where: {Type: String, AllowedPattern: "eu-.*"}}
Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "${Where}-${AWS::AccountId}"}}}`
	instance := fixture.GivenInstance(t, template, `properties: {where: "$(aws:region)"}`)
	d, err := tryTokens(instance, tokenPlace)
	require.NoError(t, err)
	assert.Equal(t, "<region>", d.Parameters["Where"])
	comparison, err := d.Compare(d.AsDeployed())
	require.NoError(t, err)
	assert.Empty(t, comparison.Changes)
	_, err = tryTokens(instance, templates.Place{Region: "us-east-1"})
	fixture.ProblemAt(t, err, "spec.properties.where", "must match")

	policy := fixture.Given(t, "IAMRolePolicy", `properties: {policyName: p, roleName: "$(IAMRole/app/id)", policyDocument: {}}`).
		Under(`permissionsBoundary: arn:aws:iam::111122223333:policy/b`)
	elsewhere := policy.Where("$(IAMRole/app/id)", "app", "$(IAMRole/app/accountId)", "444455556666")
	_, err = tryTokens(elsewhere, fixture.Place)
	fixture.ProblemAt(t, err, "spec.properties.roleName", "another AWS account")
	_, err = tryTokens(elsewhere, tokenPlace)
	assert.NoError(t, err)
	withTokens(policy.Where("$(IAMRole/app/id)", "app", "$(IAMRole/app/accountId)", "<account>"))
}

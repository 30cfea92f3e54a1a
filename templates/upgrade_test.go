package templates_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestWhatALaterReleaseAddsLeavesTheFingerprintAlone(t *testing.T) {
	topic := fixture.Given(t, "SNSTopic", ``)
	before := topic.Deploy()

	facts := services.Of("AWS::SNS::Topic")
	known := *facts
	t.Cleanup(func() { *facts = known })
	newer := services.Output{Key: "newer", Value: services.ByPartition{China: "there", Elsewhere: "elsewhere"}}
	facts.Outputs = append(slices.Clone(known.Outputs), newer)
	facts.Untagged = true
	facts.Protection.HoldsData = true

	after := topic.Deploy()
	assert.Contains(t, after.Rendered.Outputs, "newer")
	assert.Equal(t, v1alpha1.DeletionRetain, after.DeletionPolicy)
	assert.NotEqual(t, before.Record.Outputs, after.Record.Outputs)
	assert.Equal(t, before.Fingerprint, after.Fingerprint)
}

// releasedObjects are of kinds that became default ones later. The values are those that the first release gave.
var releasedObjects = []struct {
	kind, spec string
	// fingerprints are the two. policies are for deletion, replacement and approval.
	fingerprints, policies string
	// outputs are NAME=ATTRIBUTE, with Ref for a Ref.
	outputs string
}{
	{
		"EventsRule",
		"{properties: {name: nightly, scheduleExpression: rate(1 day)}}",
		"426c760a8e9a99fa78167ad565c25f07 3fea9d733e365cbfb685612edbec4b7c", "Delete Delete OnReplace", "Arn=Arn Id=Ref",
	},
	{
		"EventsRule",
		"{properties: {eventBusName: shop, eventPattern: {source: [a]}}, outputs: {extra: [ruleName]}}",
		"77a2ff1813adfb7231271e52b7086aa7 436c4658b88bd13c7b6959957654ab39", "Delete Delete OnReplace", "Arn=Arn Id=Ref RuleName=RuleName",
	},
	{
		"RDSDBProxy",
		"{properties: {dbProxyName: a, engineFamily: MYSQL, roleArn: r, vpcSubnetIds: [a, b]}, outputs: {extra: [endpoint]}}",
		"47406b8518273d8b69b177fcf2735b61 4c22224288d0e9ce35fd37f04b458fba", "Delete Delete OnReplace",
		"Arn=DBProxyArn Endpoint=Endpoint Id=Ref",
	},
	{
		"RDSDBProxyTargetGroup",
		"{properties: {dbProxyName: a, targetGroupName: default}}",
		"968440a2121a40ede117bfa79838ad89 60334beacabc1342bbe8dcc57294cd6d", "Delete Delete OnReplace", "Arn=Ref Id=Ref",
	},
	{
		"ElastiCacheUser",
		"{properties: {userId: a, userName: a, engine: valkey, passwords: [$(Secret/a/b)]}}",
		"c88ba86b80be06fbca8f740eef19e7aa 5cca9d5ef2768bc3b46752ec3dcd41f8", "Delete Delete OnReplace", "Arn=Arn Id=Ref",
	},
	{
		"ElastiCacheUser",
		"{properties: {userId: a, userName: a, engine: redis, passwords: [$(ssm-secure:/a)]}, outputs: {secret: {data: {A: b}}}}",
		"9d37bdf278bc9fd93e192d05c262730b 4d945a0428b76b9079ed7c84c6138385", "Delete Delete OnReplace", "Arn=Arn Id=Ref",
	},
	{
		"ElastiCacheUserGroup",
		"{properties: {userGroupId: a, engine: valkey, userIds: [a]}}",
		"1dd3b17328cfd4722213902a5a8101a9 a8d26c0d29a1e4a539603204f66900a1", "Delete Delete OnReplace", "Arn=Arn Id=Ref",
	},
	{
		"SecretsManagerRotationSchedule",
		"{properties: {secretId: a, rotationLambdaARN: f, rotationRules: {automaticallyAfterDays: 7}}}",
		"7d31d69c3148fc928958c88b903cd689 bb25faf9d08ff956ac9e4b036263dd4d", "Delete Delete OnReplace", "Id=Ref",
	},
}

func TestAKindThatBecomesADefaultOneKeepsWhatItHad(t *testing.T) {
	for _, released := range releasedObjects {
		s := fixture.Given(t, released.kind, released.spec).Offline().Where("$(Secret/a/b)", "password")
		d := s.Deploy()
		assert.Equal(t, released.fingerprints, d.Fingerprint+" "+d.ReplaceFingerprint, released.spec)
		onReplace := s.At("Resources", "Main", "UpdateReplacePolicy")
		assert.Equal(t, released.policies, fmt.Sprintf("%s %s %s", d.DeletionPolicy, onReplace, d.Approval), released.spec)
		for output := range strings.FieldsSeq(released.outputs) {
			name, attribute, _ := strings.Cut(output, "=")
			want := fixture.Fields{"Fn::GetAtt": []any{"Main", attribute}}
			if attribute == "Ref" {
				want = fixture.Fields{"Ref": "Main"}
			}
			assert.Equal(t, want, s.At("Outputs", name, "Value"), released.spec)
		}
	}
}

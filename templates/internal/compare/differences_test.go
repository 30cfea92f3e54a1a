package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func linesOf(c *templates.Comparison) string {
	var text strings.Builder
	for _, change := range c.Changes {
		for _, p := range change.Properties {
			fmt.Fprintf(&text, "%s %s: %s > %s\n", change.Resource, p.Name, p.Before, p.After)
		}
	}
	return text.String()
}

func TestAPlanShowsEveryKindOfChange(t *testing.T) {
	const trust = "properties: {assumeRolePolicyDocument: {Version: '2012-10-17', Statement: [" +
		"{Sid: OnlyOurOwnBuildMachinesMayEverTakeThisRole, Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: ec2.amazonaws.com}}"
	const grant = "{assumedBy: {services: [ec2.amazonaws.com]}, grants: [{kind: SQSQueue, access: read, " +
		"arn: 'arn:aws:sqs:eu-west-1:111122223333:%s'}]}"
	for name, c := range map[string]struct{ kind, before, after, shows string }{
		"a statement": {"IAMRole", trust + "]}}", trust + ", {Effect: Allow, Action: '*', Principal: {AWS: '444455556666'}}]}}",
			`Main assumeRolePolicyDocument.Statement[1]:  > {"Action":"*","Effect":"Allow","Principal":{"AWS":"444455556666"}}`},
		"a grant": {"IAMRole", fmt.Sprintf(grant, "ours"), fmt.Sprintf(grant, "theirs"),
			`:ours" > "arn:aws:sqs:eu-west-1:111122223333:theirs"`},
		"a new companion":   {"SQSQueue", "", "allowFrom: [{service: events.amazonaws.com}]", "events.amazonaws.com"},
		"a lost companion":  {"SQSQueue", "allowFrom: [{service: events.amazonaws.com}]", "", "events.amazonaws.com"},
		"a deletion policy": {"S3Bucket", "", "deletionPolicy: Delete", `Main (DeletionPolicy): "Retain" > "Delete"`},
		"a tag":             {"SQSQueue", "tags: {team: a}", "tags: {team: b}", `Main tags[4].value (key "team"): "a" > "b"`},
		"a tag of the stack alone": {"SQSQueue", "{tags: {team: a}, properties: {tags: [{key: team, value: c}]}}",
			"{tags: {team: b}, properties: {tags: [{key: team, value: c}]}}", `Main (stack tags).team: "a" > "b"`},
		"a type in a document": {"EventsRule", "properties: {eventPattern: {a: [5]}}", "properties: {eventPattern: {a: ['5']}}",
			`Main eventPattern.a[0]: 5 > "5"`},
		"a document in text": {"SSMParameter", `properties: {type: String, value: '{"a": {"b": false}}'}`,
			`properties: {type: String, value: '{"a": {"b": true}}'}`, `Main value.a.b: false > true`},
		"text that imitates a secret": {"SQSQueue", "", `properties: {kmsMasterKeyId: "\0secret:other-key\0"}`, "other-key"},
		"text that imitates a token": {"SQSQueue", "properties: {kmsMasterKeyId: a}", `properties: {kmsMasterKeyId: "\0unknown\0a"}`,
			`"a" > "\u0000unknown\u0000a"`},
	} {
		comparison := fixture.Given(t, c.kind, c.after).Offline().After(fixture.Given(t, c.kind, c.before).Offline())
		assert.Contains(t, linesOf(comparison), c.shows, name)
		assert.False(t, comparison.Destructive(), name)
	}
}

func TestNoPropertyIsDropped(t *testing.T) {
	var overrides []string
	for i := range 90 {
		overrides = append(overrides, fmt.Sprintf("Newer%d: 1", i))
	}
	c := fixture.Given(t, "SQSQueue", "overrides: {"+strings.Join(overrides, ", ")+"}").After(fixture.Given(t, "SQSQueue", ""))
	assert.Len(t, c.Changes[0].Properties, 90)
}

func TestAValueThatComesThroughAReferenceIsShownInItsPlace(t *testing.T) {
	const ref = "$(ConfigMap/a/b)"
	s := fixture.Given(t, "SQSQueue", "properties: {delaySeconds: '"+ref+"', redrivePolicy: {a: [x, '"+ref+"']}}")
	assert.Equal(t, "Main delaySeconds: 1 > 2\nMain redrivePolicy.a[1]: \"1\" > \"2\"\n", linesOf(s.Where(ref, "2").After(s.Where(ref, "1"))))
}

func TestASecretHidesOnlyItself(t *testing.T) {
	queue := func(secret, text string) fixture.Subject {
		ref := "$(Secret/db/" + secret + ")"
		return fixture.Given(t, "SQSQueue", "properties: {redrivePolicy: {a: ['"+text+" "+ref+"']}}").Where(ref, fixture.PlantedSecret+secret)
	}
	assert.Equal(t, `Main redrivePolicy.a[0]: "ours $(Secret/db/key)" > "theirs $(Secret/db/key)"`+"\n",
		linesOf(queue("key", "theirs").After(queue("key", "ours"))))
	assert.Equal(t, `Main redrivePolicy.a[0]: "ours (secret)" > "ours $(Secret/db/root)"`+"\n",
		linesOf(queue("root", "ours").After(queue("key", "ours"))))
}

func TestTextThatImitatesASecretDoesNotUncoverARealOnesHash(t *testing.T) {
	const ref = "$(Secret/db/key)"
	after := fixture.Given(t, "SQSQueue", `properties: {kmsMasterKeyId: "\0secret:`+ref+`\0secret:"}`).Where(ref, fixture.PlantedSecret)
	assert.Equal(t, `Main kmsMasterKeyId:  > "\u0000secret:`+ref+`\u0000secret:"`+"\n", linesOf(after.After(fixture.Given(t, "SQSQueue", ""))))
}

func TestAPasswordIsHiddenHoweverItIsWritten(t *testing.T) {
	const user = "Conditions: {C: !Equals [!Ref 'AWS::StackName', a]}\nResources: {Q: {Type: 'AWS::SQS::Queue'}, " +
		"U: {Type: 'AWS::ElastiCache::User', Properties: {AuthenticationMode: %s}}}"
	none := fixture.GivenStack(t, "Resources: {Q: {Type: 'AWS::SQS::Queue'}}", "")
	plain := fixture.GivenStack(t, fmt.Sprintf(user, "{Type: iam}"), "")
	for _, mode := range []string{
		"{Passwords: [a, b24681357]}",
		"{Passwords: [24681357]}",
		"{Passwords: [!Join ['', ['24681357', !Ref Q]]]}",
		"!If [C, {Passwords: ['24681357']}, {Type: iam}]",
		`'{"Passwords": ["24681357"]}'`,
	} {
		with := fixture.GivenStack(t, fmt.Sprintf(user, mode), "")
		for _, c := range []*templates.Comparison{with.After(none), none.After(with), with.After(plain), plain.After(with)} {
			assert.Contains(t, linesOf(c), "(secret)", mode)
			assert.NotContains(t, linesOf(c), "24681357", mode)
		}
	}
}

func TestAStacksPlanShowsWhatIsAroundItsProperties(t *testing.T) {
	const queue = "Resources: {Q: {Type: 'AWS::SQS::Queue'%s}}\n"
	bare := fmt.Sprintf(queue, "")
	for shows, templates := range map[string][2]string{
		`Q (Metadata).Init.run: "VALUE" > "other"`:           {fmt.Sprintf(queue, ", Metadata: {Init: {run: VALUE}}")},
		`Q (UpdateReplacePolicy): "Retain" > "Delete"`:       {bare, fmt.Sprintf(queue, ", UpdateReplacePolicy: Delete")},
		`(stack) (Outputs).A.Export.Name: "VALUE" > "other"`: {bare + "Outputs: {A: {Value: a, Export: {Name: VALUE}}}"},
		`(stack) (Globals).A: "VALUE" > "other"`:             {bare + "Transform: M\nGlobals: {A: VALUE}"},
		"(stack) (Parameters).P:  > \n":                      {bare + "Transform: M\nParameters: {P: {Type: String, Default: VALUE}}"},
		`Q DisplayName:  > "new"`:                            {bare, "Resources: {Q: {Type: 'AWS::SNS::Topic', Properties: {DisplayName: new}}}"},
	} {
		before, after := templates[0], templates[1]
		if after == "" {
			after = strings.Replace(before, "VALUE", "other", 1)
		}
		assert.Contains(t, linesOf(fixture.GivenStack(t, after, "").After(fixture.GivenStack(t, before, ""))), shows)
	}
	tagged := fixture.GivenStack(t, bare, "tags: {team: a}").After(fixture.GivenStack(t, bare, ""))
	assert.Equal(t, "(stack) (stack tags).team:  > \"a\"\n", linesOf(tagged))
	assert.False(t, tagged.Destructive())
}

func TestARevertShowsTheValuesThatItRestores(t *testing.T) {
	database := fixture.Given(t, "RDSDBInstance", "properties: {masterUserPassword: planted, publiclyAccessible: true}")
	c := database.After(database)
	c.Merge(v1alpha1.Change{Resource: "Main", Type: "AWS::RDS::DBInstance", Action: v1alpha1.ActionModify,
		Properties: []v1alpha1.PropertyChange{{Name: "MasterUserPassword"}, {Name: "PubliclyAccessible"}}})
	c.AsRevert()
	require.Equal(t, "Main masterUserPassword: (changed outside Cairn) > (secret)\nMain publiclyAccessible: (changed outside Cairn) > true\n",
		linesOf(c))
}

package params_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestAReferenceBecomesAParameterSoTheTemplateIgnoresItsValue(t *testing.T) {
	for _, ref := range []string{"$(S3Bucket/assets/arn)", "$(platform/KMSKey/main/arn)", "$(ConfigMap/network/vpc.id)",
		"$(S3Bucket/uploads/plannedArn)"} {
		s := fixture.QueueNamed(t, "${x}-"+ref+"/*")
		const value = "$(Secret/never/scanned)"
		d := s.Where(ref, value).Deploy()
		assert.JSONEq(t, `{"Fn::Join": ["", ["${x}-", {"Ref": "`+fixture.ParameterWith(t, d, value)+`"}, "/*"]]}`,
			fixture.AsJSON(t, s.Where(ref, "").Property("QueueName")))
		require.Len(t, d.Needs, 1)
		assert.Equal(t, "spec.properties.queueName", d.Needs[0].Field)
	}
}

func TestOneValueIsOneParameterHoweverItIsNamed(t *testing.T) {
	d := fixture.QueueNamed(t, "$(S3Bucket/a/arn)$(shop/S3Bucket/a/arn)$(S3Bucket/a.b/arn)$(S3Bucket/a-b/arn)").
		Where("$(S3Bucket/a/arn)", "1", "$(S3Bucket/a.b/arn)", "2", "$(S3Bucket/a-b/arn)", "3").Deploy()
	assert.Len(t, d.Needs, 3)
	assert.Len(t, d.Parameters, 3+3)
}

func TestReferencesThatNeedNoValue(t *testing.T) {
	for written, sent := range map[string]string{
		"$(aws:accountId)":                    `{"Ref": "AWS::AccountId"}`,
		"$(aws:region)":                       `{"Ref": "AWS::Region"}`,
		"$(aws:partition)":                    `{"Ref": "AWS::Partition"}`,
		"$(cairn:cluster)-$(cairn:namespace)": `"demo-shop"`,
		"$(ssm:/shop/key:3)":                  `"{{resolve:ssm:/shop/key:3}}"`,
		"$(ssm-secure:/shop/key)":             `"{{resolve:ssm-secure:/shop/key}}"`,
		"$(secretsmanager:shop/db)":           `"{{resolve:secretsmanager:shop/db}}"`,
		"$(secretsmanager:shop/db#password)":  `"{{resolve:secretsmanager:shop/db:SecretString:password}}"`,
		"$$(Secret/a/b) $(date)":              `"$(Secret/a/b) $(date)"`,
	} {
		s := fixture.Given(t, "SQSQueue", "properties: {kmsMasterKeyId: "+fixture.AsJSON(t, written)+"}").
			Under("allow: {secretPrefixes: [/shop]}")
		assert.JSONEq(t, sent, fixture.AsJSON(t, s.Property("KmsMasterKeyId")))
	}
}

func TestMisplacedReferencesAreRefused(t *testing.T) {
	for text, words := range map[string]string{"$(self/arn)": "only under spec.outputs", "$(split:ConfigMap/a/b)": "whole item",
		"$(aws:zone)": "accountId, region"} {
		fixture.QueueNamed(t, text).Refused("spec.properties.queueName", words)
	}
}

func TestAnIntegerFieldTakesOneWholeReference(t *testing.T) {
	const ref, field = "$(ConfigMap/a/delay)", "spec.properties.delaySeconds"
	s := fixture.Given(t, "SQSQueue", "properties: {delaySeconds: "+ref+"}")
	assert.Equal(t, fixture.Fields{"Ref": fixture.ParameterWith(t, s.Where(ref, "30").Deploy(), "30")},
		s.Where(ref, "30").Property("DelaySeconds"))
	s.Where(ref, "soon").Refused(field, "whole number")
	s.Where(ref, "901").Refused(field, "at most 900")
	fixture.Given(t, "SQSQueue", "properties: {delaySeconds: "+ref+"0}").Refused(field, "one whole reference")
	fixture.Given(t, "SQSQueue", "properties: {delaySeconds: $(aws:region)}").Refused(field, "one whole reference")
}

func TestSplitSplicesAValueIntoAList(t *testing.T) {
	const ref = "$(split:ConfigMap/network/subnets)"
	group := func(items string) fixture.Subject {
		return fixture.Given(t, "RDSDBSubnetGroup", "properties: {dbSubnetGroupDescription: d, subnetIds: ["+items+"]}").Where(ref, "b, c")
	}
	assert.Empty(t, group("'"+ref+"'").After(group("b, c")).Changes)
	assert.Empty(t, group("'a,1|cairn', '"+ref+"', d").After(group("'a,1|cairn', b, c, d")).Changes)
	assert.NotEmpty(t, group("d, '"+ref+"'").After(group("b, c, d")).Changes)
	group("'"+ref+"'").Where(ref, "a,,b").Refused("spec.properties.subnetIds[0]", "empty item")
	group("'a|cairn;b', '"+ref+"'").Refused("spec.properties.subnetIds[0]", "beside a split")
}

func TestDynamicReferencesInUserTextAreRefused(t *testing.T) {
	const advice, field = "stack's credentials", "spec.properties.queueName"
	for _, text := range []string{"{{resolve:ssm:/a}}", "x{{ RESOLVE :ssm:/a}}", "{{{resolve:$(ConfigMap/a/b)}}"} {
		fixture.QueueNamed(t, text).Refused(field, advice)
	}
	fixture.Given(t, "SQSQueue", "properties: {redrivePolicy: {'{{resolve:ssm:/a}}': b}}").
		Refused("spec.properties.redrivePolicy.{{resolve:ssm:/a}}", advice)
	fixture.Given(t, "SQSQueue", "overrides: {A: ['{{resolve:ssm:/a}}']}").Refused("spec.overrides.A[0]", advice)

	const a, b = "$(ConfigMap/c/a)", "$(S3Bucket/b/arn)"
	fixture.QueueNamed(t, a).Where(a, "{{resolve:ssm:/a}}").Refused(field, advice)
	const whole = "{{resolve:ssm:/a}}"
	for cut := 1; cut < len("{{resolve:"); cut++ {
		fixture.QueueNamed(t, a+b).Where(a, whole[:cut], b, whole[cut:]).Refused(field, advice)
		fixture.QueueNamed(t, whole[:cut]+a+whole[cut:]).Where(a, "").Refused(field, advice)
	}
	inNamespace := fixture.QueueNamed(t, "{{$(cairn:namespace):ssm:/a}}")
	inNamespace.Object.Namespace = "resolve"
	inNamespace.Refused(field, advice)
	assert.Equal(t, "{{name}} resolve: {", fixture.QueueNamed(t, "{{name}} resolve: {").Property("QueueName"))
}

func TestFunctionKeysInUserDataAreRefused(t *testing.T) {
	for spec, field := range map[string]string{
		"properties: {redrivePolicy: {Ref: X}}": "spec.properties.redrivePolicy.Ref",

		"properties: {redrivePolicy: {a: [{b: 1, 'Fn::Transform': X}]}}": "spec.properties.redrivePolicy.a[0].Fn::Transform",

		"overrides: {'Fn::Transform': {Name: X}}":                                               "spec.overrides.Fn::Transform",
		"overrides: {QueueName: {'Fn::ImportValue': X}}":                                        "spec.overrides.QueueName.Fn::ImportValue",
		"{properties: {redrivePolicy: {}}, overrides: {RedrivePolicy: {Ref: X}}}":               "spec.overrides.RedrivePolicy.Ref",
		"{properties: {redrivePolicy: $(ConfigMap/a/b)}, overrides: {RedrivePolicy: {Ref: X}}}": "spec.overrides.RedrivePolicy.Ref",
	} {
		fixture.Given(t, "SQSQueue", spec).Refused(field, "as a function")
	}
	fixture.Given(t, "ApiGatewayV2Api", "properties: {tags: {Ref: X}}").Refused("spec.properties.tags.Ref", "as a function")
}

func TestSecretPrefixesMatchWholeSegments(t *testing.T) {
	using := func(ref string) fixture.Subject {
		return fixture.Given(t, "SQSQueue", "properties: {kmsMasterKeyId: '"+ref+"'}").
			Under("allow: {secretPrefixes: ['/teams/{namespace}/', common]}")
	}
	for _, ref := range []string{"$(ssm:/teams/shop/a/b)", "$(ssm-secure:/teams/shop:2)", "$(secretsmanager:teams/shop/db#k)",
		"$(ssm:/common/a)"} {
		assert.Contains(t, using(ref).Property("KmsMasterKeyId"), "{{resolve:")
	}
	for _, ref := range []string{"$(ssm:/teams/shop-admin/a)", "$(ssm:/teams/other/a)", "$(ssm:/teams)", "$(secretsmanager:commons)",
		"$(ssm:/x/common/a)"} {
		assert.Equal(t, v1alpha1.ReasonNotAllowed, using(ref).Refused("spec.properties.kmsMasterKeyId", "secretPrefixes").Reason())
	}
	fixture.QueueNamed(t, "$(ssm:/shop/a)").Refused("spec.properties.queueName", "secretPrefixes")
}

func TestASecretThatAWSWouldEchoIsRefused(t *testing.T) {
	const echo = "would show a secret"
	fixture.QueueNamed(t, "a-$(Secret/db/password)").Refused("spec.properties.queueName", echo)
	fixture.QueueNamed(t, "$(secretsmanager:shop/db)").Offline().Refused("spec.properties.queueName", echo)
	fixture.Given(t, "SQSQueue", "overrides: {QueueName: $(Secret/db/password)}").Refused("spec.overrides.QueueName", echo)
	fixture.Given(t, "SSMParameter", "{properties: {type: String, value: $(Secret/db/password)}, outputs: {extra: [value]}}").
		Refused("spec.properties.value", echo)
}

func TestASecretGoesOnlyIntoItsNoEchoParameter(t *testing.T) {
	const ref, rotated = "$(Secret/db/password)", "Rotated-91c2-secret"
	s := fixture.Given(t, "SQSQueue", "properties: {kmsMasterKeyId: a"+ref+", redrivePolicy: {a: ["+ref+"]}}")
	d := s.Where(ref, fixture.PlantedSecret).Deploy()
	name := fixture.ParameterWith(t, d, fixture.PlantedSecret)
	assert.Equal(t, true, fixture.PartOf(t, d.Template, "Parameters", name, "NoEcho"))
	assert.True(t, d.HasSecrets())

	comparison := s.Where(ref, rotated).After(s.Where(ref, fixture.PlantedSecret))
	assert.Contains(t, comparison.Changes[0].Properties,
		v1alpha1.PropertyChange{Name: "kmsMasterKeyId", Before: "(secret)", After: "(secret)"})
	removal := fixture.Given(t, "SQSQueue", "").After(s.Where(ref, fixture.PlantedSecret))
	removal.Merge(v1alpha1.Change{Resource: "Main", Type: "AWS::SQS::Queue",
		Properties: []v1alpha1.PropertyChange{{Name: "RedrivePolicy.a.0", Before: fixture.PlantedSecret}}})
	shown := []any{fixture.ReadFromAWS(t, d), comparison.Changes, removal.Changes, d.StackPolicy()}
	for _, bad := range []string{fixture.PlantedSecret + "{{resolve:", fixture.PlantedSecret + "\xff",
		strings.Repeat(fixture.PlantedSecret, 200)} {
		shown = append(shown, s.Where(ref, bad).Refused("spec.properties.kmsMasterKeyId", ref))
	}
	shown = append(shown, fixture.Given(t, "SQSQueue", "properties: {delaySeconds: "+ref+"}").Where(ref,
		fixture.PlantedSecret).Refused("spec.properties.delaySeconds", ref))
	assert.NotRegexp(t, "Planted|Rotated", fixture.AsJSON(t, shown))
}

// If two secrets with one seal give the same stack, nothing but the seal is derived from a secret.
func TestASecretEntersHashesOnlyThroughItsSeal(t *testing.T) {
	rendered, err := templates.Render(fixture.Given(t, "SNSSubscription",
		"properties: {protocol: https, topicArn: a, endpoint: $(Secret/hook/url)}").Input)
	require.NoError(t, err)
	bind := func(secret, seal string) *templates.Deployment {
		d, err := rendered.Bind(templates.Values{Lookup: func(templates.Need) string { return secret },
			Seal: func(string) string { return seal }})
		require.NoError(t, err)
		return d
	}
	first := bind(fixture.PlantedSecret, "one")
	assert.Equal(t, fixture.ReadFromAWS(t, first), fixture.ReadFromAWS(t, bind("another", "one")))
	assert.NotEqual(t, first.Fingerprint, bind(fixture.PlantedSecret, "two").Fingerprint)
	assert.NotEqual(t, first.ReplaceFingerprint, bind(fixture.PlantedSecret, "two").ReplaceFingerprint)
	_, err = rendered.Bind(templates.Values{Lookup: func(templates.Need) string { return fixture.PlantedSecret }})
	assert.ErrorContains(t, err, "no Seal")
}

func TestHugeBadInputGetsAShortRefusal(t *testing.T) {
	for _, policy := range []string{
		strings.Repeat("[", 200) + strings.Repeat("]", 200),
		`{"` + strings.Repeat("k", 500_000) + `": [` + strings.Repeat("1,", 100_000) + strings.Repeat("null,", 100) + `1]}`,
	} {
		_, err := fixture.Given(t, "SQSQueue", `{"properties": {"redrivePolicy": `+policy+`}}`).Try()
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 5000)
	}
	dotted := strings.Repeat("a.", 150)
	assert.Equal(t, "v", fixture.Given(t, "SQSQueue", "properties: {redrivePolicy: {"+dotted+": v}}").Property("RedrivePolicy", dotted))
}

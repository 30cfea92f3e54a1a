package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestTemplateSizeLimitsIgnoreIndentation(t *testing.T) {
	sized := func(size int) fixture.Subject {
		padding := size - len(fixture.QueueNamed(t, "").Deploy().Template)
		return fixture.Given(t, "SQSQueue",
			`{"properties": {`+strings.Repeat(" ", 60_000)+`"queueName": "`+strings.Repeat("a", padding)+`"}}`)
	}
	const bucket = "templateBucket: templates"
	assert.Len(t, sized(51_200).Deploy().Template, 51_200)
	sized(51_201).Refused("spec.properties", "51,200 bytes")
	assert.Len(t, sized(1_000_000).Under(bucket).Deploy().Template, 1_000_000)
	sized(1_000_001).Under(bucket).Refused("spec.properties", "1 MB")
}

func TestTheConsolesFormIsLeftOutOnlyToFitATemplateIn(t *testing.T) {
	template := func(size int) string {
		text := strings.Repeat("a", size)
		return "Metadata: {Own: kept, 'AWS::CloudFormation::Interface': {ParameterLabels: {Size: {default: " + text + "}}}}\n" +
			"Parameters: {Size: {Type: String, Default: small, Description: " + text + "}}\n" +
			"Resources: {Topic: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Ref Size}}}\n"
	}
	assert.Equal(t, "aaa", fixture.GivenStack(t, template(3), "").At("Parameters", "Size", "Description"))

	large := template(52_000)
	for _, s := range []fixture.Subject{fixture.GivenStack(t, large, ""), fixture.GivenInstance(t, large, "")} {
		assert.Equal(t, fixture.Fields{"Type": "String", "Default": "small"}, s.At("Parameters", "Size"))
		assert.Equal(t, "kept", s.At("Metadata", "Own"))
		whole := s.Under("templateBucket: templates").Deploy()
		assert.Greater(t, len(whole.Template), 104_000)
		assert.Equal(t, whole.Fingerprint, s.Deploy().Fingerprint)
		assert.Empty(t, s.Under("templateBucket: templates").After(s).Changes)
	}
	fixture.GivenStack(t, "Transform: Macro\n"+large, "").Refused("spec.template", "templateBucket")
}

func TestParameterLimitsAreNamed(t *testing.T) {
	many := func(format string, count int) fixture.Subject {
		var refs, pairs []string
		for i := range count {
			refs = append(refs, fmt.Sprintf(format, i))
			pairs = append(pairs, refs[i], "v")
		}
		return fixture.Given(t, "SQSQueue", "properties: {redrivePolicy: "+fixture.AsJSON(t, refs)+"}").Where(pairs...).Offline()
	}
	assert.Len(t, many("$(ConfigMap/a/k%d)", 197).Deploy().Parameters, 200)
	many("$(ConfigMap/a/k%d)", 198).Refused("spec.properties", "limit is 200")
	assert.Empty(t, many("$(ssm:/k%d)", 60).Deploy().Needs)
	many("$(ssm:/k%d)", 61).Refused("spec.properties", "limit is 60")
	many("$(Secret/a/k%d)", 197).Refused("spec.properties", "too many references to Secrets")

	const ref = "$(ConfigMap/a/b)"
	assert.Len(t, fixture.QueueNamed(t, ref).Where(ref, strings.Repeat("é", 2048)).Deploy().Parameters, 4)
	fixture.QueueNamed(t, ref).Where(ref, strings.Repeat("é", 2048)+"a").Refused("spec.properties.queueName", "4,096 bytes")
}

package templates_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const setting = "$(ConfigMap/a/b)"

func TestAConditionFromAReferenceRemovesDataOnlyAsALiteralWould(t *testing.T) {
	const template = `
Parameters: {Keep: {Type: String, AllowedValues: [true, false]}}
Conditions: {Kept: !Equals [!Ref Keep, true]}
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Bucket: {Type: AWS::S3::Bucket, Condition: Kept}`
	keeping := func(value string) fixture.Subject {
		return fixture.GivenInstance(t, template, "properties: {keep: "+value+"}")
	}
	on, off := keeping(setting).Where(setting, "true"), keeping(setting).Where(setting, "false")
	require.NotEmpty(t, off.After(on).Changes)
	assert.Equal(t, keeping("false").After(keeping("true")).Changes, off.After(on).Changes)
	assert.NotEqual(t, on.Deploy().ReplaceFingerprint, off.Deploy().ReplaceFingerprint)
	keeping(setting).Where(setting, "True").Refused("spec.properties.keep", "one of true, false")
}

func TestAReferenceChoosesOnlyAmongTheSecretsThatTheAuthorListed(t *testing.T) {
	choosing := func(allowed, value string) fixture.Subject {
		return fixture.GivenInstance(t, "Parameters: {Stage: {Type: String, AllowedValues: "+allowed+"}}\n"+
			"Resources: {Q: {Type: 'AWS::SQS::Queue', Properties: {KmsMasterKeyId: !Sub '{{resolve:ssm:/keys/${Stage}}}'}}}",
			"properties: {stage: "+setting+"}").Where(setting, value)
	}
	assert.Equal(t, "prod", choosing("[dev, prod]", "prod").Deploy().Parameters["Stage"])
	choosing("[dev, prod]", "admin").Refused("spec.properties.stage", "one of dev, prod")
	choosing("[]", "admin").Refused("spec.properties", "secretPrefixes")
}

// The API server lets it through, since such an item has no one type.
func TestNullInAListOfNumbersIsRefused(t *testing.T) {
	fixture.GivenInstance(t, "Parameters: {Ports: {Type: List<Number>}}\nResources: {"+fixture.RawQueue+"}", "properties: {ports: [null]}").
		Refused("spec.properties.ports[0]", "a number")
}

func TestANumberFromAReferenceIsSpeltAsAllowedValuesHasIt(t *testing.T) {
	s := fixture.GivenInstance(t, "Parameters: {Ratios: {Type: List<Number>, AllowedValues: [0.50, 1.0]}}\nResources: {"+fixture.RawQueue+"}",
		"properties: {ratios: [1, $(split:ConfigMap/a/b)]}")
	assert.Equal(t, "1.0,0.50,1.0", s.Where("$(split:ConfigMap/a/b)", "0.5,1").Deploy().Parameters["Ratios"])
	s.Where("$(split:ConfigMap/a/b)", "0.5,2").Refused("spec.properties.ratios", "one of 0.50, 1.0")
}

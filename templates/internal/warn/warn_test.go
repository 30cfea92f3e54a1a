package warn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func warningsOf(s fixture.Subject) []templates.Warning { return s.Deploy().Warnings("", nil) }

func ofBlueprint(t *testing.T, template string) []templates.Warning {
	t.Helper()
	return templates.BlueprintWarnings(fixture.ParsedBlueprint(t, template), "")
}

// only expects one warning, at a field and with some words in its message.
func only(t *testing.T, warnings []templates.Warning, field, words string) templates.Warning {
	t.Helper()
	require.Len(t, warnings, 1)
	assert.Equal(t, field, warnings[0].Field)
	assert.Contains(t, warnings[0].Message, words)
	return warnings[0]
}

func TestAWarningNamesTheFieldThatWasWritten(t *testing.T) {
	const rules = "[{status: Enabled, expirationInDays: 1}, {status: Paused, expirationInDays: 2}]"
	for spec, field := range map[string]string{
		"properties: {versioningConfiguration: {status: enabled}}":     "spec.properties.versioningConfiguration.status",
		"properties: {lifecycleConfiguration: {rules: " + rules + "}}": "spec.properties.lifecycleConfiguration.rules[1].status",
		"overrides: {VersioningConfiguration: {Status: enabled}}":      "spec.overrides.VersioningConfiguration.Status",
		"overrides: {BucketNam: a}":                                    "spec.overrides.BucketNam",
	} {
		only(t, warningsOf(fixture.Given(t, "S3Bucket", spec)), field, "")
	}
	merged := fixture.Given(t, "DynamoDBTable", `
properties:
  billingMode: PAY_PER_REQUEST
  attributeDefinitions: [{attributeName: pk, attributeType: S}]
  keySchema: [{attributeName: pk, keyType: HASH}]
  contributorInsightsSpecification: {enabled: true, mode: Sometimes}
overrides: {ContributorInsightsSpecification: {Enabled: false}}`)
	only(t, warningsOf(merged), "spec.properties.contributorInsightsSpecification.mode", "Sometimes")
}

const versioned = "properties: {versioningConfiguration: {status: $(%s)}}"

func TestAReferencesValueIsCheckedOnceItIsKnown(t *testing.T) {
	s := fixture.Given(t, "S3Bucket", fmt.Sprintf(versioned, "ConfigMap/c/k"))
	assert.Empty(t, warningsOf(s.Where("$(ConfigMap/c/k)", "Enabled")))
	only(t, warningsOf(s.Where("$(ConfigMap/c/k)", "Sometimes")), "spec.properties.versioningConfiguration.status", "$(ConfigMap/c/k)")

	rendered, err := templates.Render(s.Input)
	require.NoError(t, err)
	unknown, err := rendered.Bind(templates.Values{
		Lookup: func(templates.Need) string { return "token" }, Unknown: func(templates.Need) bool { return true },
	})
	require.NoError(t, err)
	assert.Empty(t, unknown.Warnings("", nil))
	assert.Empty(t, warningsOf(fixture.Given(t, "S3Bucket", fmt.Sprintf(versioned, "ssm:/status")).Offline()))
}

func TestALiteralPasswordIsReportedAndNeverQuoted(t *testing.T) {
	const database = "properties: {engine: postgres, dbInstanceClass: db.t4g.micro, allocatedStorage: '20', masterUsername: app, " +
		"masterUserPassword: %s}"
	w := only(t, warningsOf(fixture.Given(t, "RDSDBInstance", fmt.Sprintf(database, "Planted-7f3a"))),
		"spec.properties.masterUserPassword", "$(Secret/NAME/KEY)")
	assert.Equal(t, templates.Accepted, w.Outlook)
	assert.NotContains(t, fmt.Sprint(warningsOf(fixture.Given(t, "RDSDBInstance", fmt.Sprintf(database, "Planted/7f3a")))), "Planted")
	referred := fixture.Given(t, "RDSDBInstance", fmt.Sprintf(database, "$(Secret/s/k)"))
	assert.Empty(t, warningsOf(referred.Where("$(Secret/s/k)", "Planted-7f3a")))
}

const bucketOfStatus = `Parameters: {Status: {Type: String, Default: Enabled}}
Resources:
  Bucket:
    Type: AWS::S3::Bucket
    Properties:
      VersioningConfiguration: {Status: !Ref Status}`

func TestAParametersValueIsBlamedOnWhoeverGaveIt(t *testing.T) {
	const as = "as Bucket.VersioningConfiguration.Status: "
	only(t, warningsOf(fixture.GivenStack(t, bucketOfStatus, "parameters: {Status: Maybe}")), "spec.parameters.Status", as)
	only(t, warningsOf(fixture.GivenInstance(t, bucketOfStatus, "properties: {status: Maybe}")), "spec.properties.status", as)
	assert.Empty(t, ofBlueprint(t, bucketOfStatus))

	const field = "template.Resources.Bucket.Properties.VersioningConfiguration.Status"
	badDefault := strings.Replace(bucketOfStatus, "Enabled", "Maybe", 1)
	assert.Equal(t, 6, only(t, warningsOf(fixture.GivenInstance(t, badDefault, "")), field, "Maybe").Line)
	only(t, ofBlueprint(t, badDefault), field, "with the parameters' defaults")
	assert.Empty(t, ofBlueprint(t, strings.Replace(badDefault, "Type: String", "Type: 'AWS::SSM::Parameter::Value<String>'", 1)))
}

const branching = `Parameters: {Tier: {Type: String}}
Conditions: {Cold: !Equals [!Ref Tier, cold], Old: !Equals [!Ref Tier, old]}
Resources:
  Bucket:
    Type: AWS::S3::Bucket
    Properties:
      LifecycleConfiguration:
        Rules:
          - !Ref AWS::NoValue
          - !If
            - Cold
            - Status: Enabled
              ExpirationInDays: 1
            - ExpirationInDays: 2
              Status: !If [Old, Disabled, Paused]`

func TestEveryBranchOfABlueprintIsCheckedAndOnlyTheChosenOneOfAnInstance(t *testing.T) {
	const field = "template.Resources.Bucket.Properties.LifecycleConfiguration.Rules[1].Fn::If[2].Status.Fn::If[2]"
	assert.Equal(t, 15, only(t, ofBlueprint(t, branching), field, "Paused").Line)
	only(t, warningsOf(fixture.GivenInstance(t, branching, "properties: {tier: hot}")), field, "Paused")
	assert.Empty(t, warningsOf(fixture.GivenInstance(t, branching, "properties: {tier: old}")))
}

func TestIgnoringAFieldCoversWhatIsInIt(t *testing.T) {
	for ignored, left := range map[string]int{
		"spec.properties.versioningConfiguration.status":  0,
		"spec.a, spec.properties.versioningConfiguration": 0,
		"spec.properties.versioning":                      1,
	} {
		s := fixture.Given(t, "S3Bucket", "properties: {versioningConfiguration: {status: Sometimes}}")
		assert.Len(t, s.Deploy().Warnings(ignored, nil), left, ignored)
	}
}

func TestHostedRotationNeedsItsTransform(t *testing.T) {
	only(t, warningsOf(fixture.Given(t, "SecretsManagerRotationSchedule",
		"properties: {secretId: s, hostedRotationLambda: {rotationType: PostgreSQLSingleUser}}")),
		"spec.properties.hostedRotationLambda", "set rotationLambdaArn")
	const template = "Resources: {R: {Type: 'AWS::SecretsManager::RotationSchedule', " +
		"Properties: {SecretId: s, HostedRotationLambda: {RotationType: PostgreSQLSingleUser}}}}"
	only(t, ofBlueprint(t, template), "template.Resources.R.Properties.HostedRotationLambda", "add Transform")
	assert.Empty(t, ofBlueprint(t, "Transform: AWS::SecretsManager-2020-07-23\n"+template))
}

func TestAFullListKeepsTheWorst(t *testing.T) {
	var template strings.Builder
	template.WriteString("Resources:\n")
	for i := range limits.Problems {
		fmt.Fprintf(&template, "  A%d: {Type: 'AWS::Unheard::Of'}\n", i)
	}
	warnings := ofBlueprint(t, template.String()+"  Z: {Type: 'AWS::SQS::Queue', DependsOn: Missing}")
	require.Len(t, warnings, limits.Problems)
	assert.Equal(t, "template.Resources.Z.DependsOn", warnings[0].Field)
}

func TestIgnoringATemplatesFieldCoversTheValueThatAnInstanceGivesIt(t *testing.T) {
	const template = "Parameters: {Wait: {Type: Number}}\nResources: {Q: {Type: 'AWS::SQS::Queue', Properties: {DelaySecond: !Ref Wait}}}"
	instance := fixture.GivenInstance(t, template, "properties: {wait: 1}").Deploy()
	require.Len(t, instance.Warnings("", nil), 1)
	require.Empty(t, instance.Warnings("template.Resources.Q.Properties.DelaySecond", nil))
}

func TestANameThatTheStacksNameMakesTooLongIsWarnedOf(t *testing.T) {
	const template = `Resources: {Group: {Type: "AWS::ElasticLoadBalancingV2::TargetGroup",
  Properties: {TargetType: lambda, Name: !Sub "${AWS::StackName}-web"}}}`
	only(t, warningsOf(fixture.GivenStack(t, template, "")), "template.Resources.Group.Properties.Name",
		"AWS::StackName is cairn-demo-shop-orders-stack-")
	adopting := fixture.GivenStack(t, template, "adopt: {stack: web}").Under("allow: {adopt: true}")
	assert.Empty(t, warningsOf(adopting))
	adopting.Object.Status.Stack = &v1alpha1.StackStatus{Name: "web"}
	assert.Empty(t, warningsOf(adopting))
	assert.Empty(t, ofBlueprint(t, template))
}

func TestABadKeyIsNotBlamedOnItsValue(t *testing.T) {
	s := fixture.Given(t, "LambdaFunction", `
properties:
  role: arn:aws:iam::123456789012:role/app
  code: {s3Bucket: code, s3Key: app.zip}
  runtime: python3.13
  handler: index.run
  environment: {variables: {AWS_REGION: $(ConfigMap/c/k)}}`)
	w := only(t, warningsOf(s.Where("$(ConfigMap/c/k)", "a")), "spec.properties.environment.variables.AWS_REGION", "the key is reserved")
	assert.NotContains(t, w.Message, "ConfigMap")
}

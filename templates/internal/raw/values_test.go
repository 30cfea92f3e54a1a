package raw_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const platformTemplate = `
Parameters:
  Size: {Type: String, Default: small, AllowedValues: [small, large]}
  Team: {Type: String, Default: none, MaxLength: 20}
  Days: {Type: Number, Default: 7, MaxValue: 35}
  Ports: {Type: List<Number>, Default: "80", MaxValue: 1024}
  Subnets: {Type: "List<AWS::EC2::Subnet::Id>", Default: subnet-0}
  Public: {Type: String, Default: "true", AllowedValues: ["true", "false"]}
  Password: {Type: String, NoEcho: true, Default: ""}
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !Ref Days}}
`

func TestValuesFixParametersOfEveryType(t *testing.T) {
	s := fixture.InstanceOf(t, platformTemplate, `values: {
  Team: "$(cairn:namespace)-$(cairn:name)", Days: 14, Ports: [443, "$(cairn:values.port)"], Public: false, Password: "",
  Subnets: ["$(split:cairn:values.subnets)", "subnet-$(aws:region)"]}`, "properties: {size: large}").
		Where("$(cairn:values.port)", "22", "$(split:cairn:values.subnets)", "subnet-1,subnet-2")
	assert.Subset(t, s.Deploy().Parameters, map[string]string{
		"Size": "large", "Team": "shop-orders", "Days": "14", "Ports": "443,22", "Public": "false",
		"Subnets": "subnet-1,subnet-2,subnet-eu-west-1",
	})
	assert.Equal(t, []string{"size"}, slices.Collect(maps.Keys(s.Blueprint.Schema().Properties)))

	s.Where("$(cairn:values.port)", "2222", "$(split:cairn:values.subnets)", "subnet-1").Refused("blueprint.values.Ports", "1024")
	s.Object.Name = "a-name-that-is-too-long"
	s.Refused("blueprint.values.Team", "at most 20")
}

func TestAnInstanceCannotSetAFixedParameter(t *testing.T) {
	for _, value := range []string{"mine", "none", "ours"} {
		fixture.InstanceOf(t, platformTemplate, "values: {Team: ours}", "properties: {team: "+value+"}").
			Refused("spec.properties.team", "is fixed by the Blueprint")
	}
	fixture.InstanceOf(t, platformTemplate, "values: {Team: ours}", "properties: {Team: a}").Refused("spec.properties.Team", "no such")
	fixture.InstanceOf(t, platformTemplate, "values: {Team: ours}", "parameters: {Team: a}").Refused("spec.parameters", "no such field")
}

func TestFixingAParameterAtItsDefaultChangesNoStack(t *testing.T) {
	open := fixture.GivenInstance(t, platformTemplate, "properties: {days: 7, ports: [80]}")
	fixed := fixture.InstanceOf(t, platformTemplate, "values: {Days: 7, Ports: [80]}", "")
	assert.Equal(t, open.Deploy().Fingerprint, fixed.Deploy().Fingerprint)
	assert.NotEqual(t, open.Blueprint.Revision, fixed.Blueprint.Revision)
}

func TestBadValuesAreRefusedOnTheBlueprint(t *testing.T) {
	for _, c := range [][3]string{
		{"team", "a", "did you mean Team?"},
		{"Size", "huge", "one of small, large"},
		{"Days", "36", "35"},
		{"Days", "soon", "number"},
		{"Ports", `[2222, "$(cairn:values.port)"]`, "1024"},
		{"Team", "[a]", "must be text"},
		{"Team", "null", "must be text"},
		{"Team", "$(ConfigMap/a/b)", "$(cairn:values.KEY)"},
		{"Team", "$(Secret/a/b)", "$(cairn:values.KEY)"},
		{"Team", "$(self/arn)", "takes only"},
		{"Subnets", `["$(split:platform/EC2VPC/main/id)"]`, "takes only"},
		{"Team", "$(ssm:/a)", "have the template itself read it"},
		{"Team", `"{{resolve:ssm:/a}}"`, "write that in the template"},
		{"Team", "$(cairn:title)", "cluster, namespace, name"},
		{"Team", "$(split:cairn:values.a)", "list parameter"},
		{"Password", "hunter2", "NoEcho"},
		{"Password", "$(cairn:values.password)", "NoEcho"},
	} {
		_, err := fixture.TryBlueprint(t, platformTemplate, fmt.Sprintf("values: {%s: %s}", c[0], c[1]))
		fixture.ProblemAt(t, err, "spec.values."+c[0], c[2])
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestValuesAreTheAuthorsButForTheName(t *testing.T) {
	const head = "Resources: {Topic: {Type: AWS::SNS::Topic, Properties: {DisplayName: %s}}}\nParameters: {P: {Type: %q}}"
	const secret, first = `!Sub "{{resolve:secretsmanager:${P}}}"`, `!Sub ["{{resolve:ssm:${A}}}", {A: !Select [0, !Ref P]}]`
	const inSSM = "AWS::SSM::Parameter::Value<String>"
	for _, c := range []struct {
		use, parameterType, value string
		allowed                   bool
	}{
		{secret, "String", "platform/key", true},
		{secret, "String", "platform/$(cairn:namespace)/$(cairn:values.stage)/$(aws:region)", true},
		{secret, "String", "platform/$(cairn:name)", false},
		{secret, "String", "$(cairn:namespace)/$(cairn:name)", true},
		{secret, "String", "platform/$(cairn:values.stage):SecretString:$(cairn:name)", false},
		{first, "CommaDelimitedList", "/platform/key, $(cairn:name)", true},
		{first, "CommaDelimitedList", "/platform/$(cairn:name), a", false},
		{"!Ref P", inSSM, "/platform/$(cairn:namespace)", true},
		{"!Ref P", inSSM, "/platform/$(cairn:name)", false},
	} {
		_, err := fixture.InstanceOf(t, fmt.Sprintf(head, c.use, c.parameterType), fmt.Sprintf("values: {P: %q}", c.value), "").
			Under(`{values: {stage: prod}, allow: {secretPrefixes: ["{namespace}"]}}`).Where("$(cairn:values.stage)", "prod").Try()
		if c.allowed {
			assert.NoError(t, err, c.value)
		} else {
			assert.ErrorContains(t, err, "secretPrefixes", c.value)
		}
	}
}

func TestAFixedPathAndBoundaryAreHeldToTheAccounts(t *testing.T) {
	const boundary = "arn:aws:iam::111122223333:policy/own"
	role := func(path, name string) fixture.Subject {
		return fixture.InstanceOf(t, `
Parameters: {Path: {Type: String}, Boundary: {Type: String}}
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      Path: !Ref Path
      PermissionsBoundary: !Ref Boundary
      AssumeRolePolicyDocument: {Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
`, fmt.Sprintf(`values: {Path: %q, Boundary: "arn:aws:iam::$(aws:accountId):policy/%s"}`, path, name), "").
			Under("{values: {path: /cairn/apps/}, permissionsBoundary: '"+boundary+"'}").Where("$(cairn:values.path)", "/cairn/apps/")
	}
	assert.Equal(t, "/cairn/apps/orders/", role("$(cairn:values.path)$(cairn:name)/", "own").At("Resources", "Role", "Properties", "Path"))
	role("/$(cairn:name)/", "own").Refused("template.Resources.Role.Properties.Path", "rolePath")
	role("/cairn/", "$(cairn:name)").Refused("template.Resources.Role.Properties.PermissionsBoundary", "the Account's boundary")
}

func TestAValueIsCheckedWhereTheTemplateUsesIt(t *testing.T) {
	const template = "Parameters: {Name: {Type: String, Default: 'a b'}}\n" +
		"Resources: {Bucket: {Type: AWS::S3::Bucket, Properties: {BucketName: !Ref Name}}}"
	warnings := func(value string) []templates.Warning {
		return templates.BlueprintWarnings(fixture.InstanceOf(t, template, "values: {Name: "+value+"}", "").Blueprint, "")
	}
	assert.Empty(t, warnings("assets"))
	assert.Empty(t, warnings("$(cairn:name)"), "the Default is not in use")
	require.NotEmpty(t, warnings("As_sets"))
	assert.Equal(t, "blueprint.values.Name", warnings("As_sets")[0].Field)
}

func TestAReferenceInADefaultStaysTextAndIsWarnedOf(t *testing.T) {
	const field = "template.Parameters.Team.Default"
	template := func(fallback string) string {
		return "Resources: {Topic: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Ref Team}}}\n" +
			"Parameters: {Team: {Type: String, Default: '" + fallback + "'}}"
	}
	expect := func(warnings []templates.Warning, advice string) {
		t.Helper()
		require.Len(t, warnings, 1)
		assert.Equal(t, templates.Warning{Field: field, Message: warnings[0].Message, Outlook: templates.Misspelt, Line: 2}, warnings[0])
		assert.Contains(t, warnings[0].Message, advice)
	}
	for _, fallback := range []string{"$(cairn:namespace)", "$(cairn:name)", "a-$(ConfigMap/a/b)", "$(cairn:namspace)"} {
		text := template(fallback)
		expect(templates.BlueprintWarnings(fixture.ParsedBlueprint(t, text), ""), "spec.values")
		written := string(fixture.ParsedBlueprint(t, text).Schema().Properties["team"].Default.Raw)
		for _, spec := range []string{"", "properties: {team: " + written + "}"} {
			deployment := fixture.GivenInstance(t, text, spec).Deploy()
			assert.NotContains(t, deployment.Parameters, "Team")
			expect(deployment.Warnings("", nil), "spec.values")
		}
		expect(fixture.GivenStack(t, text, "").Deploy().Warnings("", nil), "spec.parameters")

		assert.Empty(t, fixture.GivenStack(t, text, "parameters: {Team: a}").Deploy().Warnings("", nil))
		assert.Empty(t, fixture.GivenStack(t, text, "").Deploy().Warnings(field, nil))
		assert.Empty(t, templates.BlueprintWarnings(fixture.InstanceOf(t, text, "values: {Team: "+written+"}", "").Blueprint, ""))
	}
	assert.Empty(t, templates.BlueprintWarnings(fixture.ParsedBlueprint(t, template("$(date) $$(cairn:name)")), ""))

	_, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{
		Kind: "Widget", Template: "Parameters: {N: {Type: Number, Default: $(cairn:values.n)}}\nResources: {Q: {Type: AWS::SQS::Queue}}",
	})
	fixture.ProblemAt(t, err, "spec.template", "move it to spec.values")
}

func TestTheNameWorksOnEveryKind(t *testing.T) {
	queue := fixture.Given(t, "SQSQueue", "properties: {queueName: $(cairn:namespace)-$(cairn:name)}")
	assert.Equal(t, "shop-orders", queue.Property("QueueName"))
	arn, err := templates.PlannedARN(queue.Input, fixture.Place)
	require.NoError(t, err)
	assert.Equal(t, "arn:aws:sqs:eu-west-1:111122223333:shop-orders", arn)
	assert.Equal(t, "orders", fixture.GivenStack(t, platformTemplate, "parameters: {Team: $(cairn:name)}").Deploy().Parameters["Team"])

	renamed := fixture.Given(t, "SQSQueue", "{properties: {queueName: $(cairn:namespace)-$(cairn:name)}, movedFrom: {name: orders}}")
	renamed.Object.Name = "jobs"
	assert.True(t, renamed.After(queue).Destructive())
}

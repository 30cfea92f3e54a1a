package raw_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

const typedParameters = `
Parameters:
  Name: {Type: String, AllowedPattern: '[a-z0-9]+', MinLength: 2, MaxLength: 8, Description: Its name.}
  Size: {Type: String, AllowedValues: [small, large], Default: small}
  Fifo: {Type: String, AllowedValues: [true, false], Default: No}
  Ratio: {Type: Number, AllowedValues: [0.50, 1.0], Default: 0.50}
  Days: {Type: Number, MinValue: 1, MaxValue: 14, Default: 4}
  Ports: {Type: List<Number>, Default: '80, 443'}
  Zones: {Type: CommaDelimitedList, Default: ''}
  Shell: {Type: String, Default: 'echo $(Secret/a/b)'}
  Java: {Type: String, AllowedPattern: '(?!x).*', Default: a}
  AMI: {Type: 'AWS::SSM::Parameter::Value<String>', Default: /aws/service/ami}
  Password: {Type: String, NoEcho: true, MinLength: 2, Default: unset}
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Name}}
Outputs:
  QueueURL: {Value: !Ref Queue}
`

func TestABlueprintsSchemaIsTypedAndPassesTheAPIServersValidation(t *testing.T) {
	blueprint := fixture.ParsedBlueprint(t, typedParameters)
	schema := blueprint.Schema()
	assert.Equal(t, []string{"name"}, schema.Required)
	assert.JSONEq(t, `{
		"name": {"type": "string", "description": "Its name.",
			"anyOf": [{"pattern": "^(?:[a-z0-9]+)$", "minLength": 2, "maxLength": 8}, {"pattern": "\\$\\("}]},
		"size": {"type": "string", "enum": ["small", "large"], "default": "small"},
		"fifo": {"type": "boolean", "default": false},
		"ratio": {"type": "number", "enum": [0.5, 1], "default": 0.5},
		"days": {"type": "number", "minimum": 1, "maximum": 14, "default": 4},
		"ports": {"type": "array", "items": {"type": "number"}, "default": [80, 443]},
		"zones": {"type": "array", "items": {"type": "string"}, "default": []},
		"shell": {"type": "string", "default": "echo $$(Secret/a/b)"},
		"java": {"type": "string", "default": "a"},
		"ami": {"type": "string"},
		"password": {"type": "string", "pattern": "^\\$\\(Secret/[^/]+/[^/]+\\)$", "description": "Takes only a reference: $(Secret/NAME/KEY)."}
	}`, fixture.AsJSON(t, schema.Properties))
	assert.Equal(t, []string{"accountId", "id", "queueURL", "region"}, blueprint.Outputs())

	for _, template := range []string{typedParameters, handWritten, "Resources: {" + fixture.RawQueue + "}"} {
		definition := crd.ForBlueprint("Widget", fixture.ParsedBlueprint(t, template).Schema())
		apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(definition)
		var internal apiextensions.CustomResourceDefinition
		require.NoError(t, apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(definition,
			&internal, nil))
		assert.Empty(t, validation.ValidateCustomResourceDefinition(t.Context(), &internal))
	}
}

func TestDefaultsThatTheAPIServerFillsInAreNoChange(t *testing.T) {
	bare := fixture.GivenInstance(t, typedParameters, "properties: {name: ab}")
	filled := fixture.GivenInstance(t, typedParameters, `properties:
  {name: ab, size: small, fifo: false, ratio: 0.5, days: 4, ports: [80, 443], zones: [], shell: echo $$(Secret/a/b), java: a}`)
	assert.Equal(t, bare.Deploy().Parameters, filled.Deploy().Parameters)

	older := fixture.ParsedBlueprint(t, "Parameters: {Name: {Type: String}, Days: {Type: Number}}\nResources: {"+fixture.RawQueue+"}")
	assert.JSONEq(t, `{"name": "ab", "days": 4}`, string(filled.Blueprint.WithoutDefaults(filled.Object, older).Spec.Properties.Raw))
}

func TestAnInstancesPropertiesBecomeParameters(t *testing.T) {
	d := fixture.GivenInstance(t, typedParameters, `properties:
  {name: q$(SQSQueue/a/id), fifo: true, ratio: 1, ports: [1, 2],
   zones: [$(aws:region)a, $(split:ConfigMap/a/b)], password: $(Secret/a/b)}`).
		Where("$(SQSQueue/a/id)", "1", "$(split:ConfigMap/a/b)", "b,c", "$(Secret/a/b)", fixture.PlantedSecret).Deploy()
	assert.Subset(t, d.Parameters, map[string]string{"Name": "q1", "Fifo": "true", "Ratio": "1.0", "Ports": "1,2",
		"Zones": "eu-west-1a,b,c", "Password": fixture.PlantedSecret})
	assert.Len(t, d.Needs, 3)
	assert.NotContains(t, fixture.AsJSON(t, fixture.ReadFromAWS(t, d)), "Planted")
}

func TestAnInstancesBadPropertiesAreRefused(t *testing.T) {
	for property, words := range map[string]string{
		"size: huge": "one of small, large", "days: 15": "at most 14", "days: NaN": "must be a number", "ports: [a]": "must be a number",
		"days: {Ref: X}": "not an object", "namee: a": "did you mean name?", "ami: /admin/a": "secretPrefixes",
		"password: plain": "only a reference", "password: a$(Secret/a/b)": "only a reference", "password: $(Secret/a/b)": "at least 2",
		"java: $(Secret/a/b)": "not NoEcho", "java: $(ssm:/a)": "cannot be a parameter's value", "java: $(split:ConfigMap/a/b)": "list parameter",
		"java: '{{resolve:ssm:/a}}'": "stack's credentials", "size: $(ConfigMap/a/b)": "one of small, large",
	} {
		key, _, _ := strings.Cut(property, ":")
		fixture.GivenInstance(t, typedParameters, "properties: {name: ab, "+property+"}").
			Where("$(Secret/a/b)", "x", "$(ConfigMap/a/b)", "x").Refused("spec.properties."+key, words)
	}
	fixture.GivenInstance(t, typedParameters, "").Refused("spec.properties.name", "is required")
	fixture.GivenInstance(t, typedParameters, "properties: {name: aB}").Refused("spec.properties.name", "must match")
	fixture.GivenInstance(t, typedParameters, "properties: {name: ab, zones: ['a,b']}").
		Refused("spec.properties.zones[0]", "without a comma")
}

func TestParametersCannotBeJoinedIntoADynamicReference(t *testing.T) {
	joining := func(settings, value string, parts ...string) error {
		template := fmt.Sprintf("Parameters: {A: {%s}, B: {%[1]s}, C: {%[1]s}}\nResources: {Q: {Type: 'AWS::SQS::Queue', Properties: "+
			"{KmsMasterKeyId: %s}}}", settings, value)
		from := map[bool]string{true: "Secret", false: "ConfigMap"}[strings.Contains(settings, "NoEcho")]
		a, b, c := "$("+from+"/v/a)", "$("+from+"/v/b)", "$("+from+"/v/c)"
		_, err := fixture.GivenInstance(t, template, "properties: {a: "+a+", b: "+b+", c: "+c+"}").
			Where(a, parts[0], b, parts[1], c, parts[2]).Try()
		return err
	}
	const whole, advice = "{{resolve:ssm:/a}}", "stack's credentials"
	for _, settings := range []string{"Type: String", "Type: String, NoEcho: true"} {
		for i := range len("{{resolve:") {
			for j := i; j < len("{{resolve:"); j++ {
				assert.ErrorContains(t, joining(settings, "!Sub '${A}${B}${C}'", whole[:i], whole[i:j], whole[j:]), advice,
					"%s at %d and %d", settings, i, j)
			}
		}
		assert.ErrorContains(t, joining(settings, "!Join ['', !Split ['.', !Ref A]]", "{.{.res.olve:ssm:/a}}", "", ""), advice)
		assert.NoError(t, joining(settings, "!Sub '${A}{{resolve:ssm:/authors/choice}}'", `{"a": {"b": 1}}`, "", ""))
	}
	assert.NoError(t, joining("Type: String, NoEcho: true", "!Ref A", "random{", "", ""))
}

func TestBadBlueprintsAreRefused(t *testing.T) {
	const queue = "\nResources: {" + fixture.RawQueue +
		"}\nOutputs: {Url: {Value: !Ref Queue}, Foreign: {Value: 'arn:aws:secretsmanager:::secret:a'}}"
	for _, kind := range []string{"SQSQueue", "SqsQueue", "Stack", "Secret", "Configmap", "Account"} {
		_, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: kind, Template: queue})
		fixture.ProblemAt(t, err, "spec.kind", "already name")
	}
	for _, parameter := range []string{
		"Type: Number, Default: many", "Type: Number, MaxValue: 1, Default: 2", "Type: Number, AllowedValues: [a]",
		"Type: String, AllowedValues: [a], Default: b", "Type: CommaDelimitedList, AllowedValues: [a], Default: 'a,b'",
		"Type: List<Number>, MinValue: 2, Default: '1'",
	} {
		_, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: "Widget", Template: "Parameters: {P: {" + parameter + "}}" + queue})
		fixture.ProblemAt(t, err, "spec.template", "Parameters.P")
	}
	for output, words := range map[string]string{"Urll": "did you mean Url?", "Url": "that the stack made",
		"Foreign": "that the stack made"} {
		_, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: "Widget", Template: queue, SecretOutputs: []string{output}})
		fixture.ProblemAt(t, err, "spec.secretOutputs[0]", words)
	}
}

func TestOneInstanceLeavesNoTraceInTheNext(t *testing.T) {
	first := fixture.GivenInstance(t, "Resources: {"+fixture.RawBucket+"}", "deletionPolicy: Delete")
	second := fixture.Given(t, "Widget", "")
	second.Blueprint = first.Blueprint
	assert.Equal(t, "Delete", first.At("Resources", "Bucket", "DeletionPolicy"))
	assert.Equal(t, "Retain", second.At("Resources", "Bucket", "DeletionPolicy"))
}

func TestEveryAcceptedBlueprintCanBeReadBack(t *testing.T) {
	const template = "Resources: {Q: {Type: AWS::SQS::Queue}}\n"
	spec := v1alpha1.BlueprintSpec{Kind: "Widget", Template: template + strings.Repeat("#", stored.MaxRevisionBytes-len(template))}
	parsed, err := templates.ParseBlueprint(spec)
	require.NoError(t, err)
	unpacked, err := stored.UnpackRevision(spec.Kind, stored.PackRevision(spec, parsed.Revision))
	require.NoError(t, err)
	assert.Equal(t, parsed.Revision, stored.RevisionID(unpacked))

	spec.Template += "#"
	_, err = templates.ParseBlueprint(spec)
	fixture.ProblemAt(t, err, "spec.template", "the limit is")
}

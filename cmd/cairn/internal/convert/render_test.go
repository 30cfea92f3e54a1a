package convert_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/convert"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

func renderAll(t *testing.T, objects []any) map[v1alpha1.ObjectReference]*templates.Rendered {
	t.Helper()
	blueprints := map[string]*templates.Blueprint{}
	rendered := map[v1alpha1.ObjectReference]*templates.Rendered{}
	for _, object := range objects {
		var err error
		switch o := object.(type) {
		case *v1alpha1.Blueprint:
			blueprints[o.Spec.Kind], err = templates.ParseBlueprint(o.Spec)
			require.NoError(t, err, o.Name)
		case *v1alpha1.Resource:
			key := v1alpha1.ObjectReference{Kind: o.Kind, Name: o.Name}
			rendered[key], err = templates.Render(templates.Input{Object: o, Cluster: "test", Blueprint: blueprints[o.Kind]})
			require.NoError(t, err, key)
		}
	}
	return rendered
}

func TestEveryConvertedObjectRendersWithTheOutputsThatOthersNeed(t *testing.T) {
	checked := 0
	for path, text := range samples(t) {
		result, err := convert.Convert([]manifest.File{{Name: path, Text: []byte(text)}}, convert.Options{Namespace: "shop"})
		require.NoError(t, err)
		rendered := renderAll(t, result.Objects)
		require.NotEmpty(t, rendered, path)
		for key, r := range rendered {
			for _, need := range r.Needs {
				referent := rendered[v1alpha1.ObjectReference{Kind: need.Reference.Kind, Name: need.Reference.Name}]
				if referent != nil && !need.Optional && need.Reference.Key != reference.PlannedARN {
					assert.Contains(t, referent.Outputs, need.Reference.Key, "%s: %s", key, need.Field)
					checked++
				}
			}
		}
	}
	assert.Greater(t, checked, 20)
}

func TestWhatCairnWouldRefuseIsReported(t *testing.T) {
	_, stderr, err := run(bucket+`  policy: '{"Id": "{{resolve:ssm:/a}}"}'`, "-f", "-", "--strict")
	require.Error(t, err)
	assert.Contains(t, stderr, "Cairn will refuse S3BucketPolicy/a until this is mended: spec.properties.policyDocument.Id")
}

func TestANoteOnAShownSecretSaysWhatToDo(t *testing.T) {
	const template = "Parameters: {P: {Type: String, NoEcho: true}}\nResources:\n  C: {Type: Custom::C"
	for rest, fix := range map[string]string{
		"}\nOutputs: {Password: {Value: !Ref P}}": "remove the output",
		", Metadata: {A: !Ref P}}":                "put that secret's ARN there",
	} {
		_, stderr := mustRun(t, template+rest)
		assert.Regexp(t, "not carried over: Cairn will refuse the Blueprint .*"+fix, stderr)
	}
}

func TestAnInstanceRefersToAConfigMapForAChoiceToo(t *testing.T) {
	const size = "Parameters: {Size: {Type: String, AllowedValues: [a, b]}}\n"
	stdout, stderr := mustRun(t, size+topicNamed("!Ref AWS::StackName"), "--name", "shop")
	assert.Contains(t, stdout, "size: $(ConfigMap/shop-parameters/Size)")
	assert.Contains(t, stderr, "put its value in the key Size of a ConfigMap named shop-parameters")
}

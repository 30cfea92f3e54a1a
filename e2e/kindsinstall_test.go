package e2e

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// kindsPerCluster bounds the API server's memory.
const kindsPerCluster = 100

// TestKindsInstall installs the hard kinds, or with CAIRN_ALL_KINDS=1 every kind.
func TestKindsInstall(t *testing.T) {
	entries := catalog.Kinds()
	if os.Getenv("CAIRN_ALL_KINDS") != "1" {
		entries = kindsThatAreHard(t)
	}
	for batch := range slices.Chunk(entries, kindsPerCluster) {
		t.Run(batch[0].Kind+" to "+batch[len(batch)-1].Kind, func(t *testing.T) { kindsInstall(t, batch) })
	}
}

func kindsThatAreHard(t *testing.T) []catalog.Entry {
	const (
		recursive = "WAFv2WebACL,WAFv2RuleGroup,LexBot,AmplifyUIBuilderComponent,EMRCluster"
		huge      = "QuickSightAnalysis,QuickSightDashboard,QuickSightTemplate,MediaLiveChannel"
		unions    = "DynamoDBTable,StepFunctionsStateMachine"
	)
	named, err := catalog.Select(recursive + "," + huge + "," + unions)
	require.NoError(t, err)
	return slices.DeleteFunc(slices.Clone(catalog.Kinds()), func(entry catalog.Entry) bool {
		// These have a list kind that would be too long, or would be another kind's name.
		return entry.ListKind == entry.Kind+"List" && !slices.Contains(named, entry)
	})
}

func kindsInstall(t *testing.T, entries []catalog.Entry) {
	e := harness.NewCluster(t)
	var types []*catalog.Type
	var definitions []*apiextensionsv1.CustomResourceDefinition
	for _, entry := range entries {
		awsType, _ := catalog.ByKind(entry.Kind)
		types, definitions = append(types, awsType), append(definitions, crd.ForType(awsType))
	}
	// Client-side apply is the stricter way in: it keeps a copy of the CRD in an annotation.
	var manifests string
	for _, definition := range definitions {
		manifests += "---\n" + harness.JSON(t, definition) + "\n"
	}
	e.Apply(manifests)
	require.NoError(t, e.Cluster.Install(t.Context(), definitions...))
	for _, awsType := range types {
		properties := kindsMinimal(awsType.Properties)
		object := harness.Object(e.Namespace, awsType.Kind, "minimal")
		object.Object["spec"] = map[string]any{"properties": properties}
		if assert.NoError(t, e.User.Client.Create(t.Context(), object, client.FieldValidation("Strict")), awsType.Kind) {
			assert.JSONEq(t, harness.JSON(t, properties), string(e.Get(awsType.Kind, "minimal").Spec.Properties.Raw), awsType.Kind)
		}
	}
}

// kindsMinimal returns the least that a shape takes.
func kindsMinimal(shape *catalog.Shape) any {
	switch shape.Kind {
	case catalog.String:
		return "text"
	case catalog.Integer, catalog.Number:
		return *cmp.Or(shape.Min, shape.Max, new(float64))
	case catalog.Boolean:
		return false
	case catalog.Union:
		return kindsMinimal(shape.Options[0])
	case catalog.List:
		return []any{}
	default:
		object := map[string]any{}
		for _, field := range shape.Fields {
			if field.Required {
				object[field.Key] = kindsMinimal(field.Shape)
			}
		}
		return object
	}
}

package schema

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
)

func definitions(t *testing.T) []*apiextensionsv1.CustomResourceDefinition {
	blueprint, err := templates.ParseBlueprint(v1alpha1.BlueprintSpec{Kind: "Widget", Template: `
Parameters:
  Name: {Type: String, AllowedPattern: "[a-z]+", MaxLength: 5}
  Size: {Type: Number, Default: 0, AllowedValues: [0, 60]}
  Zones: {Type: CommaDelimitedList, Default: "a,b"}
  Ratio: {Type: Number, Default: 1, MinValue: 1, MaxValue: 50}
  Ports: {Type: List<Number>, Default: "1"}
  Fifo: {Type: String, Default: false, AllowedValues: [true, false]}
  Tier: {Type: String, Default: abc, AllowedValues: [abc, def], MaxLength: 3}
Resources: {Queue: {Type: "AWS::SQS::Queue"}}`})
	require.NoError(t, err)
	all := append(crd.Core(), crd.ForBlueprint("Widget", blueprint.Schema()))
	for _, kind := range []string{"SQSQueue", "IAMRole", "DynamoDBTable"} {
		awsType, _ := catalog.ByKind(kind)
		all = append(all, crd.ForType(awsType))
	}
	return all
}

// apiServer returns the verdict of the API server's own code.
func apiServer(t *testing.T, definition *apiextensionsv1.CustomResourceDefinition) func(data []byte) bool {
	var internal apiextensions.JSONSchemaProps
	require.NoError(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &internal, nil))
	structural, err := structuralschema.NewStructural(&internal)
	require.NoError(t, err)
	validator, _, err := validation.NewSchemaValidator(&internal)
	require.NoError(t, err)
	return func(data []byte) bool {
		var object map[string]any
		require.NoError(t, kubejson.Unmarshal(data, &object))
		unknown := pruning.PruneWithOptions(object, structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
		defaulting.PruneNonNullableNullsWithoutDefaults(object, structural)
		defaulting.Default(object, structural)
		return len(unknown) == 0 && len(validation.ValidateCustomResource(nil, object, validator)) == 0
	}
}

var oddValues = []any{
	nil, "", "abc", "60", "Not A Name!", "eu-west-1", "$(ConfigMap/a/b)", true, 0, 60, -1, 1.5, 1 << 40,
	json.Number("99999999999999999999"), []any{}, []any{nil}, map[string]any{}, map[string]any{"unknown": 1},
}

// invent makes a value that mostly fits its schema.
func invent(random *rand.Rand, s *props) any {
	switch {
	case random.IntN(8) == 0:
	case len(s.Enum) > 0:
		return json.RawMessage(s.Enum[random.IntN(len(s.Enum))].Raw)
	case s.Items != nil:
		return []any{invent(random, s.Items.Schema)}
	case s.AdditionalProperties != nil:
		return map[string]any{"key": invent(random, s.AdditionalProperties.Schema)}
	case s.Type == "object":
		object := map[string]any{}
		for _, key := range sets.List(sets.KeySet(s.Properties)) {
			property := s.Properties[key]
			usual := len(s.AnyOf) > 0 && slices.Contains(s.AnyOf[0].Required, key)
			if usual || slices.Contains(s.Required, key) || random.IntN(len(s.Properties)) == 0 {
				object[key] = invent(random, &property)
			}
		}
		return object
	case s.Type == "string":
		return []string{"abc", "eu-west-1", "Widget"}[random.IntN(3)]
	}
	return oddValues[random.IntN(len(oddValues))]
}

func TestVerdictsAreTheAPIServers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, definition := range definitions(t) {
		accepts := apiServer(t, definition)
		verdicts := map[bool]int{}
		spec := definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		for range 600 {
			data, err := json.Marshal(map[string]any{"metadata": map[string]any{"name": "a"}, "spec": invent(random, &spec)})
			require.NoError(t, err)
			_, faults := Admit(definition, data)
			require.Equal(t, accepts(data), len(faults) == 0, "%s: %s: %v", definition.Name, data, faults)
			verdicts[len(faults) == 0]++
		}
		assert.Len(t, verdicts, 2, "%s needs both good and bad objects", definition.Name)
	}
}

func TestCRDsUseNoKeywordThatIsNotChecked(t *testing.T) {
	known := sets.New("Type", "Description", "Properties", "AdditionalProperties", "Items", "Required", "Default",
		"Enum", "Pattern", "Format", "AnyOf",
		"Minimum", "Maximum", "MinLength", "MaxLength", "MinItems", "MaxItems", "MinProperties", "MaxProperties",
		"XIntOrString", "XPreserveUnknownFields", "XListType", "XMapType", "XValidations")
	var visit func(s props)
	visit = func(s props) {
		if literal := crd.Literal(&s); literal != nil {
			s = *literal
		}
		for _, field := range reflect.VisibleFields(reflect.TypeOf(s)) {
			assert.True(t, known.Has(field.Name) || reflect.ValueOf(s).FieldByIndex(field.Index).IsZero(), field.Name)
		}
		for _, rule := range s.XValidations {
			assert.Contains(t, rule.Rule, "oldSelf", "only a rule about updates may go unchecked")
		}
		for _, property := range s.Properties {
			visit(property)
		}
		if s.Items != nil {
			visit(*s.Items.Schema)
		}
	}
	for _, definition := range definitions(t) {
		spec := definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		if values := spec.Properties["values"]; definition.Spec.Names.Kind == v1alpha1.KindAccount {
			require.Len(t, values.XValidations, 2, "resolve.CheckAccount repeats the rules on keys and on lengths, and no other")
			values.XValidations = nil
			spec.Properties["values"] = values
		}
		visit(spec)
	}
}

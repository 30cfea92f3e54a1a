package crd

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
)

func parameters(t *testing.T) (properties schema) {
	require.NoError(t, yaml.Unmarshal([]byte(`properties:
  count: {type: integer, minimum: 1}
  days: {type: number, minimum: 1, maximum: 14, default: 4, description: How long.}
  ratio: {type: number, enum: [0.5, 2]}
  fifo: {type: boolean, default: false}
  size: {type: string, enum: [small, large], default: small}
  ports: {type: array, items: {type: number, maximum: 100}, default: [80]}
  zones: {type: array, items: {type: string, enum: [a, b]}}
  name: {type: string, description: Its name.}`), &properties))
	return properties
}

func TestAParameterTakesItsLiteralsAndAWholeReferenceAndNothingElse(t *testing.T) {
	crd := ForBlueprint("Widget", parameters(t))
	assertInstallable(t, crd)
	const ref = "$(ConfigMap/a/b)"
	values := []string{
		"-1", "0", "0.5", "2", "15", "true", "false", `"true"`, `"2"`, `""`, "small", "huge", "{}", "{a: 1}",
		ref, "x" + ref, "$(date)", "[]", "[2]", "[101]", "[true]", "[a]", "[c]", "[" + ref + "]",
	}
	for key, good := range map[string][]string{
		"count": {"2", "15", ref},
		"days":  {"2", ref},
		"ratio": {"0.5", "2", ref},
		"fifo":  {"true", "false", ref},
		"size":  {"small", ref},
		"ports": {"[]", "[2]", "[" + ref + "]"},
		"zones": {"[]", "[a]", "[" + ref + "]"},
	} {
		for _, value := range values {
			_, faults := admit(t, crd, "spec: {properties: {"+key+": "+value+"}}")
			assert.Equal(t, slices.Contains(good, value), len(faults) == 0, "%s: %s: %v", key, value, faults)
		}
	}
}

func TestAParametersDescriptionBeginsWithItsType(t *testing.T) {
	crd := ForBlueprint("Widget", parameters(t))
	for key, want := range map[string]string{
		"days":  "A number from 1 to 14, or a reference. How long.",
		"ratio": "A number, or a reference. Allowed values: 0.5, 2.",
		"fifo":  "A boolean, or a reference.",
		"size":  "A string, or a reference. Allowed values: small, large.",
		"ports": "A list of numbers of at most 100, or of references.",
		"name":  "Its name.",
	} {
		assert.Equal(t, want, at(crd, "spec", "properties", key).Description)
	}
}

// A Blueprint's edit passes the properties that it removes through ForBlueprint again.
func TestParametersAreWidenedOnlyOnce(t *testing.T) {
	once := ForBlueprint("Widget", parameters(t))
	assert.Equal(t, once, ForBlueprint("Widget", at(once, "spec", "properties")))
}

func TestLiteralUndoesOrReference(t *testing.T) {
	all := parameters(t).Properties
	for _, key := range []string{"count", "days", "ratio", "fifo", "size"} {
		assert.Equal(t, new(all[key]), Literal(new(orReference(all[key]))), key)
	}
	assert.Nil(t, Literal(new(all["name"])))
}

func TestPropertiesInFullAreNeverCutOff(t *testing.T) {
	for _, kind := range []string{"WAFv2WebACL", "QuickSightDashboard"} {
		awsType, _ := catalog.ByKind(kind)
		full := PropertiesInFull(awsType)
		encoded, err := json.Marshal(full)
		require.NoError(t, err)
		assert.NotEmpty(t, full.Definitions, kind)
		assert.NotContains(t, string(encoded), "when rendering", kind)
		assert.Less(t, len(encoded), 2<<20, kind)
	}
}

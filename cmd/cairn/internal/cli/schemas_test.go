package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
	"github.com/cairn-operator/cairn/internal/testtool"
)

const (
	samplesFolder = "../../../../config/samples"
	// layout is the -schema-location of docs/editors.md. Once one is given, kubeconform asks no server.
	layout = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

	tunedBlueprint = `
apiVersion: cairn.dev/v1alpha1
kind: Blueprint
metadata: {name: tuned}
spec:
  kind: Tuned
  values: {Copies: "$(cairn:values.copies)"}
  template: |
    Parameters:
      Copies: {Type: Number, MaxValue: 3}
      Team: {Type: String, AllowedPattern: "[a-z]+"}
      Days: {Type: Number, MinValue: 1, MaxValue: 14, Default: 4}
      Ratio: {Type: Number, AllowedValues: [0.5, 2], Default: 2}
      Fifo: {Type: String, AllowedValues: [true, false], Default: false}
      Size: {Type: String, AllowedValues: [small, large], Default: small}
      Ports: {Type: List<Number>, Default: "80"}
    Resources: {Queue: {Type: "AWS::SQS::Queue"}}
`
)

func schemasIn(t *testing.T, stdin string, args ...string) (folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "new", "schemas")
	code, stdout, stderr := call(t, stdin, append([]string{"cairn", "schemas", "--out", folder}, args...)...)
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, folder)
	return folder
}

type verdict struct{ Kind, Name, Version, Status, Msg string }

func kubeconform(t *testing.T, location, stdin string, args ...string) []verdict {
	t.Helper()
	args = append([]string{"-strict", "-verbose", "-output", "json", "-schema-location", location}, args...)
	cmd := exec.CommandContext(t.Context(), testtool.Path(t, "kubeconform"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	// It exits 1 for an invalid manifest, and reports all the same.
	output, err := cmd.Output()
	var report struct{ Resources []verdict }
	require.NoError(t, json.Unmarshal(output, &report), "%v: %s", err, output)
	return report.Resources
}

func TestKubeconformPassesEverySample(t *testing.T) {
	folder := schemasIn(t, "", "--kinds", "default,EC2VPC,EC2Subnet", "-f", samplesFolder)
	documents, err := manifest.Read([]string{samplesFolder}, nil)
	require.NoError(t, err)
	ours := func(apiVersion string) bool {
		group, _, _ := strings.Cut(apiVersion, "/")
		return bundle.IsCairnGroup(group)
	}
	var want, passed []string
	for _, d := range documents {
		if ours(d.APIVersion) {
			want = append(want, d.Kind+"/"+d.Name+" statusValid ")
		}
	}
	for _, v := range kubeconform(t, filepath.Join(folder, layout), "", "-ignore-missing-schemas", samplesFolder) {
		if ours(v.Version) {
			passed = append(passed, v.Kind+"/"+v.Name+" "+v.Status+" "+v.Msg)
		}
	}
	require.NotEmpty(t, want)
	assert.ElementsMatch(t, want, passed)
}

func TestKubeconformAndRenderAgreeOnSpoiltManifests(t *testing.T) {
	const (
		ref      = "$(ConfigMap/a/b)"
		queue    = "sqs.cairn.dev/v1alpha1, kind: SQSQueue"
		tuned    = "blueprints.cairn.dev/v1alpha1, kind: Tuned"
		ruleSet  = "wafv2.cairn.dev/v1alpha1, kind: WAFv2RuleGroup"
		visible  = "visibilityConfig: {cloudWatchMetricsEnabled: true, metricName: m, sampledRequestsEnabled: true}"
		deepRule = "spec: {properties: {capacity: 1, scope: REGIONAL, " + visible + ", rules: [{name: r, priority: 1, " + visible +
			", statement: {notStatement: {statement: {notStatement: {statement: {%s: {countryCodes: [DE]}}}}}}}]}}"
	)
	cases := []struct{ kind, fields, fault string }{
		{queue, "spec: {properties: {visibilityTimeout: 60, fifoQueue: false, redrivePolicy: {anyKey: 1}}, overrides: {Newer: 1}}", ""},
		{queue, "spec: {properties: {visibilityTimeout: " + ref + "}}", ""},
		{queue, "spec: {properties: {visibilityTimeout: null, deduplicationScope: newer}, approval: null, outputs: null}", ""},
		{queue, "status: {outputs: {id: a}}", ""},
		{queue, "spec: {properties: {visibilityTimout: 60}}", "visibilityTimout"},
		{queue, "spec: {visibilityTimeout: 60}", "visibilityTimeout"},
		{queue, "spek: {}", "spek"},
		{queue, "spec: {properties: {visibilityTimeout: '60'}}", "pattern"},
		{queue, "spec: {properties: {visibilityTimeout: 1.5}}", "integer"},
		{queue, "spec: {properties: {visibilityTimeout: 43201}}", "maximum"},
		{queue, "spec: {properties: {visibilityTimeout: -1}}", "minimum"},
		{queue, "spec: {properties: {fifoQueue: 1}}", "boolean"},
		{queue, "spec: {properties: {queueName: 7}}", "string"},
		{queue, "spec: {properties: {tags: [{key: a}]}}", "value"},
		{queue, "spec: {deletionPolicy: Snapshot}", "deletionPolicy"},
		{"sns.cairn.dev/v1alpha1, kind: SNSSubscription", "spec: {}", "properties"},
		{"rds.cairn.dev/v1alpha1, kind: RDSDBInstance", "spec: {properties: {publiclyAccessible: " + ref + "}}", "boolean"},
		{ruleSet, fmt.Sprintf(deepRule, "geoMatchStatement"), ""},
		{ruleSet, fmt.Sprintf(deepRule, "geoMatch"), "geoMatch"},
		{"cairn.dev/v1alpha1, kind: Account", "spec: {namespaceSelector: {}}", "region"},
		{"cairn.dev/v1alpha1, kind: Blueprint", "spec: {kind: Other, templat: a}", "templat"},
		{"cairn.dev/v1alpha1, kind: Stack", "spec: {}", "template"},
		{tuned, "spec: {properties: {team: a, days: 1.5, ratio: 0.5, fifo: true, size: large, ports: [1]}}", ""},
		{tuned, "spec: {properties: {team: a" + ref + ", days: " + ref + ", ratio: " + ref + ", size: " + ref + ", ports: [" + ref + "]}}", ""},
		{tuned, "spec: {properties: {team: a, fifo: " + ref + "}}", ""},
		{tuned, "spec: {properties: {team: a, size: null, ratio: null}}", ""},
		{tuned, "spec: {properties: {}}", "team"},
		{tuned, "spec: {properties: {team: A}}", "team"},
		{tuned, "spec: {properties: {team: a, days: 15}}", "maximum"},
		{tuned, "spec: {properties: {team: a, ratio: 1}}", "ratio"},
		{tuned, "spec: {properties: {team: a, size: huge}}", "size"},
		{tuned, "spec: {properties: {team: a, ports: [http]}}", "ports"},
		{tuned, "spec: {properties: {team: a, copies: 1}}", "copies"},
		{tuned, "spec: {properties: {team: a, colour: red}}", "colour"},
	}
	manifests := make([]string, len(cases))
	for i, c := range cases {
		manifests[i] = fmt.Sprintf("---\n{apiVersion: %s, metadata: {name: n%d}, %s}\n", c.kind, i, c.fields)
		code, _, stderr := call(t, tunedBlueprint+manifests[i], "cairn", "render", "-f", "-")
		assert.Equal(t, c.fault == "", code == 0, "%s%s", manifests[i], stderr)
	}
	folder := schemasIn(t, tunedBlueprint, "--kinds", "SQSQueue,SNSSubscription,RDSDBInstance,WAFv2RuleGroup", "-f", "-")
	for _, location := range []string{layout, "all.json"} {
		verdicts := map[string]verdict{}
		for _, v := range kubeconform(t, filepath.Join(folder, location), strings.Join(manifests, "")) {
			verdicts[v.Name] = v
		}
		for i, c := range cases {
			v := verdicts[fmt.Sprint("n", i)]
			assert.Equal(t, map[bool]string{true: "statusValid", false: "statusInvalid"}[c.fault == ""], v.Status, "%s%s", manifests[i], v.Msg)
			assert.Contains(t, v.Msg, c.fault, manifests[i])
		}
	}
}

func TestRenderSaysThatACatalogKindsBooleanTakesNoReference(t *testing.T) {
	const queue = "{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: a}, " +
		"spec: {properties: {fifoQueue: $(ConfigMap/a/b)}}}"
	code, _, stderr := call(t, "---\n"+queue, "cairn", "render", "-f", "-")
	assert.Equal(t, ui.ExitFailure, code)
	assert.Contains(t, stderr, "SQSQueue/a: spec.properties.fifoQueue: takes no reference; write true or false")
}

func TestTheIndexJudgesOnlyCairnsGroups(t *testing.T) {
	index := filepath.Join(schemasIn(t, "", "--kinds", "SQSQueue"), "all.json")
	for document, want := range map[string]string{
		"apiVersion: pulumi.com/v1, kind: Stack, metadata: {name: a}, spec: {other: 1}":       "statusValid",
		"apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQeue, metadata: {name: a}":              "statusInvalid",
		"apiVersion: sns.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: a}":             "statusInvalid",
		"apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: a, lables: {}}": "statusInvalid",
	} {
		verdicts := kubeconform(t, index, "---\n{"+document+"}\n")
		require.Len(t, verdicts, 1)
		assert.Equal(t, want, verdicts[0].Status, "%s: %s", document, verdicts[0].Msg)
	}
}

func TestSchemasKeepDescriptionsAndOfferKnownValues(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(schemasIn(t, "", "--kinds", "S3Bucket"), "s3.cairn.dev", "s3bucket_v1alpha1.json"))
	require.NoError(t, err)
	var field struct {
		Properties  map[string]json.RawMessage
		Description string
		Examples    []string
	}
	for _, key := range []string{"spec", "properties", "versioningConfiguration", "status", ""} {
		require.NoError(t, json.Unmarshal(text, &field))
		text = field.Properties[key]
	}
	assert.Contains(t, field.Description, "Status in CloudFormation")
	assert.Equal(t, []string{"Enabled", "Suspended"}, field.Examples)
}

func TestSchemasWriteNothingForABrokenBlueprintAndPassOverOtherObjects(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "schemas")
	for spoilt, want := range map[string]string{
		strings.Replace(tunedBlueprint, "kind: Tuned", "kind: ../Tuned", 1): "Blueprint/tuned: spec.kind",
		strings.Replace(tunedBlueprint, "Default: 4", "Default: 40", 1):     "Parameters.Days",
		strings.Replace(tunedBlueprint, "Blueprint", "blueprint", 1):        "did you mean Blueprint?",
		strings.Replace(tunedBlueprint, "/v1alpha1", "/v1", 1):              "did you mean cairn.dev/v1alpha1?",
	} {
		code, _, stderr := call(t, spoilt, "cairn", "schemas", "--kinds", "SQSQueue", "-f", "-", "--out", folder)
		assert.Equal(t, ui.ExitFailure, code)
		assert.Contains(t, stderr, want)
		assert.NoDirExists(t, folder)
	}
	const instance = "---\n{apiVersion: blueprints.cairn.dev/v1alpha1, kind: Tuned, metadata: {name: a}, spek: {}}"
	folder = schemasIn(t, tunedBlueprint+instance, "--kinds", "SQSQueue", "-f", "-")
	assert.FileExists(t, filepath.Join(folder, "blueprints.cairn.dev", "tuned_v1alpha1.json"))

	code, _, stderr := call(t, "", "cairn", "schemas", "--kinds", "SQSQueue", "--out", filepath.Join(folder, "all.json"))
	assert.Equal(t, ui.ExitFailure, code)
	assert.Contains(t, stderr, "--out must be a folder")
}

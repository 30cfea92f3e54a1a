package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/crd"
)

// spoiling is one replacement in an input, and the breach that it must cause. An addition causes none.
type spoiling struct{ old, spoiled, breach string }

// checkSpoilings takes the names of the intact input through their text, as a release does.
func checkSpoilings(t *testing.T, intact string, namesOf func(input string) names, spoilings []spoiling) {
	t.Helper()
	released, err := parseNames(namesOf(intact).String())
	require.NoError(t, err)
	for _, s := range spoilings {
		require.Contains(t, intact, s.old)
		breaches := nameBreaches(released, namesOf(strings.Replace(intact, s.old, s.spoiled, 1)))
		if s.breach == "" {
			assert.Empty(t, breaches, s.spoiled)
		} else {
			assert.Contains(t, breaches, s.breach)
		}
	}
}

func TestCommandsAndFlagsMustStay(t *testing.T) {
	const pages = `Available Commands:
  plan        Show changes
  status      Show objects

Flags:
  -h, --help   help for cairn
---
Examples:
  cairn plan --strict

Flags:
  -f, --filename strings   what to read
      --strict             stop at a warning

Global Flags:
      --context string   where to look
`
	namesOf := func(pages string) names {
		top, below, _ := strings.Cut(pages, "---\n")
		found := names{}
		require.NoError(t, addCommand(found, nil, func(words []string) (string, error) { return []string{top, below}[len(words)], nil }))
		return found
	}
	checkSpoilings(t, pages, namesOf, []spoiling{
		{"  status ", "  show ", "cairn has lost the command status"},
		{"-f, --filename", "    --filename", "cairn plan has lost the flag -f/--filename"},
		{"--strict   ", "--careful  ", "cairn plan has lost the flag --strict"},
		{"--strict   ", "--strict int", "cairn plan has lost the flag --strict"},
		{"--context", "--cluster", "cairn plan has lost the flag --context="},
		{"    --strict   ", "-s, --strict   ", ""},
		{"  status ", "  doctor      Look\n  status ", ""},
	})
}

func TestChartValuesMustStay(t *testing.T) {
	values := filepath.Join("config", "chart", "values.schema.json")
	intact, err := os.ReadFile(filepath.Join("..", "..", values))
	require.NoError(t, err)
	namesOf := func(text string) names {
		root := t.TempDir()
		writeFile(t, filepath.Join(root, values), text)
		found := names{}
		require.NoError(t, addChartValues(found, root))
		return found
	}
	checkSpoilings(t, string(intact), namesOf, []spoiling{
		{`"pullSecrets"`, `"secrets"`, "the chart has lost the field image.pullSecrets:array"},
		{`"replicas": {"type": "integer"`, `"replicas": {"type": "string"`, "the chart has lost the field replicas:integer"},
		{`"debug", `, "", "the chart has lost the value logLevel=debug"},
		{`["repository"]`, `["repository", "tag"]`, "the chart now requires image.tag"},
		{`"replicas":`, `"proxy": {"type": "object", "properties": {"url": {}}, "required": ["url"]}, "replicas":`, ""},
	})
}

func TestCRDFieldsMustStay(t *testing.T) {
	type definition = apiextensionsv1.CustomResourceDefinition
	spec := func(d *definition) map[string]schema {
		return d.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
	}
	namesOf := func(spoilQueue func(*definition)) names {
		found := names{}
		for _, kind := range []string{"S3Bucket", "SQSQueue"} {
			awsType, _ := catalog.ByKind(kind)
			d := crd.ForType(awsType)
			if kind == "SQSQueue" {
				spoilQueue(d)
			}
			addCRD(found, kindPrefix+kind, d)
		}
		return found
	}
	text := namesOf(func(*definition) {}).String()
	assert.Equal(t, 1, strings.Count(text, " spec.region:string"), "a field of every kind is written once")
	released, err := parseNames(text)
	require.NoError(t, err)
	assert.Empty(t, nameBreaches(released, namesOf(func(*definition) {})))

	for lost, spoil := range map[string]func(*definition){
		"field spec.region:string":   func(d *definition) { delete(spec(d), "region") },
		"field spec.allowFrom:array": func(d *definition) { delete(spec(d), "allowFrom") },
		"value spec.drift=Revert":    func(d *definition) { spec(d)["drift"] = schema{Type: "string", Enum: spec(d)["approval"].Enum} },
		"version v1alpha1":           func(d *definition) { d.Spec.Versions[0].Served = false },
		"category aws":               func(d *definition) { d.Spec.Names.Categories = nil },
	} {
		assert.Contains(t, nameBreaches(released, namesOf(spoil)), "kind SQSQueue has lost the "+lost)
	}
}

func TestDefaultKindsOutputsAndPublishedKeysMustStay(t *testing.T) {
	today := names{}
	require.NoError(t, addDefaultKinds(today))
	require.NoError(t, addOutputs(today))
	// Today's names cannot be spoiled from here, so each baseline has a name that is there and one that is not.
	for _, c := range []struct{ owner, sort, kept, lost string }{
		{"--kinds default", "kind", "SQSQueue", "QuickSightDashboard"},
		{"kind SQSQueue", "output", "queueUrl", "queueAddress"},
		{"kind S3Bucket", "output", "encryptionKey", "queueUrl"},
		{"Stack", "output", "accountId", "account"},
		{"ConfigMap", "key", "queueUrl=QUEUE_URL", "queueUrl=QUEUEURL"},
		{"kind SQSQueue", "ConfigMap name", "name-KIND", "KIND-name"},
		{"kind RDSDBCluster", "Secret key", "URL", "DSN"},
		{"kind IAMAccessKey", "Secret key", "SECRET_ACCESS_KEY", "PASSWORD"},
		{"kind RDSDBInstance", "Service", "port=endpointPort", "port=port"},
	} {
		released := names{}
		released.add(c.owner, c.sort, c.kept, c.lost)
		assert.Equal(t, []string{c.owner + " has lost the " + c.sort + " " + c.lost}, nameBreaches(released, today))
	}
}

func TestReasonsAndMetricsMustStay(t *testing.T) {
	const report = `
type Opts struct{ Namespace, Name, Help string }

func NewVec(Opts, []string)                     {}
func NewDesc(name, help string, labels []string) {}
func counter(name, help string, labels ...string) {}
func emit(string)                               {}

const eventRetained = "Retained"
const ReasonInUse = "InUse"

func Start() {
	place := []string{"account", "region"}
	NewVec(Opts{Name: "cairn_stacks", Help: "Stacks."}, place)
	NewDesc("cairn_objects", "Objects.", []string{"kind"})
	emit(eventRetained)
	emit(ReasonInUse)
}
`
	namesOf := func(text string) names {
		_, m := moduleOf(t, map[string]string{
			"reconciler":                 `import _ "example.com/m/reconciler/internal/report"`,
			"reconciler/internal/report": text,
			"reconciler/internal/unused": report,
		})
		found := names{}
		require.NoError(t, addOperatorNames(found, m))
		return found
	}
	checkSpoilings(t, report, namesOf, []spoiling{
		{`"Retained"`, `"Kept"`, "the operator has lost the reason Retained"},
		{"emit(ReasonInUse)", "", "the operator has lost the reason InUse"},
		{"cairn_stacks", "cairn_stack_count", "the operator has lost the metric cairn_stacks"},
		{`, "region"`, "", "the metric cairn_stacks has lost the label region"},
		{`[]string{"kind"}`, "nil", "the metric cairn_objects has lost the label kind"},
		{`Name: "cairn_stacks"`, `Namespace: "cairn", Name: "stacks"`, ""},
		{`NewDesc("cairn_objects", "Objects.", []string{"kind"})`, `counter("cairn_objects", "Objects.", "kind", "reason")`, ""},
	})
}

func TestDamagedNamesAreRefused(t *testing.T) {
	for _, text := range []string{"", "# Only a comment\n", "cairn: plan\n"} {
		_, err := parseNames(text)
		assert.Error(t, err, text)
	}
}

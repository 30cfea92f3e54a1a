package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/ui"
)

func call(t *testing.T, stdin string, argv ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	code = Main(t.Context(), "v1.2.3", argv, Streams{strings.NewReader(stdin), &out, &errs})
	return code, out.String(), errs.String()
}

func TestAFaultInTheCommandLineIsOneLineAndExits2(t *testing.T) {
	for line, want := range map[string]string{
		"rendr":                         "render",
		"render":                        `"filename" not set`,
		"kinds -o xml":                  "use one of text, json",
		"version extra":                 "unknown command",
		"crds --kinds SQSQeue":          "SQSQueue",
		"schemas":                       `"out" not set`,
		"schemas --out=":                "name a folder",
		"render -f - -n Shop":           "a namespace has",
		"status -A SQSQueue/a":          "use -n",
		"approve SQSQueue/a --id=":      "--id is empty",
		"orphans":                       `"cluster-name" not set`,
		"plan -f - --fail-on sometimes": "changes, replacements",
	} {
		code, stdout, stderr := call(t, "", strings.Fields("cairn "+line)...)
		assert.Equal(t, ui.ExitUsage, code, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, want)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}

func TestHelpUsesTheNameThatWasTyped(t *testing.T) {
	_, help, _ := call(t, "", "/usr/bin/kubectl-cairn", "status", "--help")
	assert.Contains(t, help, "  kubectl cairn status [KIND/NAME]")
	assert.Contains(t, help, "  kubectl cairn status -n shop")
	_, help, _ = call(t, "", "cairn", "status", "--help")
	assert.NotContains(t, help, "kubectl cairn")
}

func TestKubectlGetsCompletions(t *testing.T) {
	_, stdout, _ := call(t, "", "kubectl_complete-cairn", "crds", "--kinds", "default,SQSQueueP")
	assert.Equal(t, "default,SQSQueuePolicy\n:4\n", stdout)
}

func TestVersionAndKinds(t *testing.T) {
	_, stdout, _ := call(t, "", "cairn", "version")
	assert.Equal(t, "cairn v1.2.3\n", stdout)

	_, stdout, _ = call(t, "", "cairn", "kinds", "-o", "json")
	var kinds []map[string]string
	require.NoError(t, json.Unmarshal([]byte(stdout), &kinds))
	assert.Len(t, kinds, len(catalog.Kinds()))
	assert.Contains(t, kinds, map[string]string{"kind": "SQSQueue", "group": "sqs.cairn.dev", "type": "AWS::SQS::Queue"})
}

func TestCRDsIncludeTheCoreOnes(t *testing.T) {
	_, stdout, _ := call(t, "", "cairn", "crds", "--kinds", "SQSQueue")
	documents, err := manifest.Parse(manifest.File{Text: []byte(stdout)})
	require.NoError(t, err)
	var names []string
	for _, d := range documents {
		names = append(names, d.Name)
	}
	want := []string{"accounts.cairn.dev", "blueprints.cairn.dev", "stacks.cairn.dev", "leftovers.cairn.dev", "sqsqueues.sqs.cairn.dev"}
	assert.Equal(t, want, names)
	assert.NotContains(t, stdout, "\nstatus:")
}

func TestRenderLeavesValuesAsTheyWereWritten(t *testing.T) {
	const base64 = "eyAiUmVmIjogIk1haW4iIH0="
	const input = `{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: a}, spec: {properties: {
  redrivePolicy: {big: 9007199254740993, text: "naïve 日本 <&>", encoded: "` + base64 + `", word: "on", sub: "${AWS::AccountId}"}}}}`
	code, asJSON, stderr := call(t, input, "cairn", "render", "-f", "-", "-o", "json", "-n", "shop", "--cluster-name", "demo")
	require.Zero(t, code, stderr)
	for _, want := range []string{
		"9007199254740993", "naïve 日本 <&>", base64, "${AWS::AccountId}", `"stackName": "cairn-demo-shop-a-sqsqueue-`,
	} {
		assert.Contains(t, asJSON, want)
	}
	_, asYAML, _ := call(t, input, "cairn", "render", "-f", "-", "-n", "shop", "--cluster-name", "demo")
	converted, err := yaml.YAMLToJSON([]byte(asYAML))
	require.NoError(t, err)
	assert.JSONEq(t, asJSON, "["+string(converted)+"]")
	assert.Contains(t, asYAML, "9007199254740993")
}

func TestRenderShowsTheStackThatAMoveKeeps(t *testing.T) {
	render := func(from string) (int, string, string) {
		return call(t, "{apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: b}, spec: {movedFrom: {name: "+from+"}}}",
			"cairn", "render", "-f", "-", "-n", "shop", "--cluster-name", "demo")
	}
	_, stdout, _ := render("a")
	assert.Contains(t, stdout, "stackName: cairn-demo-shop-a-sqsqueue-")
	for from, want := range map[string]string{"b": "it names this object itself", "A": "no object can have the name"} {
		code, _, stderr := render(from)
		assert.Equal(t, ui.ExitFailure, code)
		assert.Contains(t, stderr, "spec.movedFrom: "+want)
	}
}

func TestRenderPrintsALineForEachProblemAndNoTemplate(t *testing.T) {
	code, stdout, stderr := call(t, `
- {apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: good}}
- {apiVersion: sqs.cairn.dev/v1alpha1, kind: SQSQueue, metadata: {name: bad}, `+
		`spec: {"x\e[2Jxxxxxx": 1, properties: {delaySeconds: -1}}}`, "cairn", "render", "-f", "-")
	assert.Equal(t, ui.ExitFailure, code)
	assert.Empty(t, stdout)
	assert.Equal(t, "error: <stdin>:3: SQSQueue/bad: spec.properties.delaySeconds: must be at least 0, not -1\n"+
		"error: <stdin>:3: SQSQueue/bad: spec.x\\u001b[2Jxxxxxx: unknown field\n", stderr)
}

func TestErrorsThatWereJoinedTwiceGetALineEach(t *testing.T) {
	var out bytes.Buffer
	report(&out, errors.Join(errors.Join(errors.New("one"), errors.New("two")), errors.New("three")))
	assert.Equal(t, "error: one\nerror: two\nerror: three\n", out.String())
}

func TestAnInterruptExits130InSilence(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	source, sink := io.Pipe()
	t.Cleanup(func() { assert.NoError(t, sink.Close()) })
	var out bytes.Buffer
	assert.Equal(t, ui.ExitInterrupted, Main(ctx, "", []string{"cairn", "render", "-f", "-"}, Streams{source, &out, &out}))
	assert.Empty(t, out.String())
}

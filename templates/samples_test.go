package templates_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	yamlstream "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/testtool"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

const (
	sampleFolder = "../config/samples"
	sampleGolden = "testdata/samples"
	samplePins   = "testdata/samples/pins.txt"
)

var samplePlace = templates.Place{AccountID: "123456789012", Region: "eu-west-1", Partition: "aws"}

func init() {
	// The package's other golden tests share the flag.
	if flag.Lookup("update") == nil {
		flag.Bool("update", false, "rewrite golden files")
	}
}

func sampleUpdating() bool { return flag.Lookup("update").Value.String() == "true" }

// sampleFile is one file of config/samples. Its references can reach only what it holds.
type sampleFile struct {
	name       string
	account    *v1alpha1.AccountSpec
	objects    []*v1alpha1.Resource
	configMaps map[string]map[string]string
	blueprints map[string]*templates.Blueprint
}

func sampleFiles(t *testing.T) []*sampleFile {
	t.Helper()
	top, err := filepath.Glob(sampleFolder + "/*.yaml")
	require.NoError(t, err)
	nested, err := filepath.Glob(sampleFolder + "/*/*.yaml")
	require.NoError(t, err)
	account := sampleRead(t, sampleFolder+"/account.yaml").account
	require.NotNil(t, account)
	var files []*sampleFile
	for _, path := range slices.Concat(top, nested) {
		if file := sampleRead(t, path); len(file.objects) > 0 {
			file.account = cmp.Or(file.account, account)
			files = append(files, file)
		}
	}
	return files
}

func sampleRead(t *testing.T, path string) *sampleFile {
	t.Helper()
	name, err := filepath.Rel(sampleFolder, path)
	require.NoError(t, err)
	file := &sampleFile{name: filepath.ToSlash(name), configMaps: map[string]map[string]string{},
		blueprints: map[string]*templates.Blueprint{}}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	documents := yamlstream.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return file
		}
		require.NoError(t, err, path)
		file.add(t, document)
	}
}

func (f *sampleFile) add(t *testing.T, document []byte) {
	t.Helper()
	var head metav1.PartialObjectMetadata
	require.NoError(t, yaml.Unmarshal(document, &head), f.name)
	assert.Empty(t, head.Namespace, "%s: %s names a namespace", f.name, head.Name)
	switch head.Kind {
	case "":
	case v1alpha1.KindAccount:
		var account v1alpha1.Account
		require.NoError(t, yaml.UnmarshalStrict(document, &account), f.name)
		f.account = &account.Spec
	case "ConfigMap":
		var configMap corev1.ConfigMap
		require.NoError(t, yaml.UnmarshalStrict(document, &configMap), f.name)
		f.configMaps[head.Name] = configMap.Data
	case v1alpha1.KindBlueprint:
		var blueprint v1alpha1.Blueprint
		require.NoError(t, yaml.UnmarshalStrict(document, &blueprint), f.name)
		parsed, err := templates.ParseBlueprint(blueprint.Spec)
		require.NoError(t, err, f.name)
		f.blueprints[parsed.Kind] = parsed
	default:
		object := &v1alpha1.Resource{}
		require.NoError(t, yaml.UnmarshalStrict(document, object), f.name)
		object.Namespace = "shop"
		f.objects = append(f.objects, object)
	}
}

// made leaves out the objects that only observe, which have no template.
func (f *sampleFile) made() []*v1alpha1.Resource {
	return slices.DeleteFunc(slices.Clone(f.objects), (*v1alpha1.Resource).IsObserved)
}

func (f *sampleFile) input(t *testing.T, target v1alpha1.ObjectReference) templates.Input {
	t.Helper()
	i := slices.IndexFunc(f.objects, func(o *v1alpha1.Resource) bool { return o.Kind == target.Kind && o.Name == target.Name })
	require.GreaterOrEqual(t, i, 0, "%s does not hold %s", f.name, target)
	return templates.Input{Object: f.objects[i], Cluster: "demo", Account: f.account, Blueprint: f.blueprints[target.Kind]}
}

func (f *sampleFile) render(t *testing.T, target v1alpha1.ObjectReference) *templates.Rendered {
	t.Helper()
	rendered, err := templates.Render(f.input(t, target))
	require.NoError(t, err, "%s: %s", f.name, target)
	return rendered
}

func (f *sampleFile) bind(t *testing.T, object *v1alpha1.Resource) *templates.Deployment {
	t.Helper()
	deployment, err := f.render(t, sampleName(object)).Bind(templates.Values{
		Place: samplePlace, Lookup: func(need templates.Need) string { return f.value(t, need) },
	})
	require.NoError(t, err, "%s: %s", f.name, sampleName(object))
	return deployment
}

func sampleName(object *v1alpha1.Resource) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{Kind: object.Kind, Name: object.Name}
}

// sampleARNs has the kinds whose ARNs Bind looks inside.
var sampleARNs = map[string]string{
	"ApiGatewayV2Api": "arn:aws:execute-api:eu-west-1:123456789012:",
	"KinesisStream":   "arn:aws:kinesis:eu-west-1:123456789012:stream/",
	"MSKCluster":      "arn:aws:kafka:eu-west-1:123456789012:cluster/name/",
	"S3Bucket":        "arn:aws:s3:::",
	"SNSTopic":        "arn:aws:sns:eu-west-1:123456789012:",
	"SQSQueue":        "arn:aws:sqs:eu-west-1:123456789012:",
	"WorkQueue":       "arn:aws:sqs:eu-west-1:123456789012:",
}

// value makes up an output that the other object has. The pinned fingerprints cover what it returns.
func (f *sampleFile) value(t *testing.T, need templates.Need) string {
	t.Helper()
	ref := need.Reference
	if ref.Source == reference.ConfigMap {
		require.Contains(t, f.configMaps[ref.Name], ref.Key, "%s: %s", f.name, ref)
		return f.configMaps[ref.Name][ref.Key]
	}
	if ref.Source == reference.AccountValue {
		require.Contains(t, f.account.Values, ref.Key, "%s: %s", f.name, ref)
		return f.account.Values[ref.Key]
	}
	planned, err := templates.PlannedARN(f.input(t, ref.Target()), samplePlace)
	if ref.Key == reference.PlannedARN || need.PreferPlanned && err == nil {
		require.NoError(t, err, "%s: %s", f.name, ref)
		return planned
	}
	if !slices.Contains(f.render(t, ref.Target()).Outputs, ref.Key) {
		require.True(t, need.Optional, "%s: there is no output %s", f.name, ref)
		return ""
	}
	if ref.Key == "accountId" {
		return samplePlace.AccountID
	}
	if prefix, known := sampleARNs[ref.Kind]; known && strings.HasSuffix(strings.ToLower(ref.Key), "arn") {
		return prefix + ref.Name
	}
	return ref.Name + "-" + ref.Key
}

func TestSamplesMatchTheirGoldenTemplates(t *testing.T) {
	for _, file := range sampleFiles(t) {
		t.Run(file.name, func(t *testing.T) {
			var got strings.Builder
			for _, object := range file.made() {
				text, err := yaml.JSONToYAML([]byte(file.bind(t, object).Template))
				require.NoError(t, err)
				got.WriteString("---\n" + string(text))
			}
			path := filepath.Join(sampleGolden, file.name)
			if sampleUpdating() {
				require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
				require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o600))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), got.String(), "if this is meant, run: go test ./templates -run TestSamples -update")
		})
	}
}

func TestSamplesPassCfnLint(t *testing.T) {
	folder := t.TempDir()
	// The two rules left out compare a function's runtime with today's date.
	arguments := []string{"--regions", samplePlace.Region, "--ignore-checks", "W", "E2531", "E2533", "--template"}
	for _, file := range sampleFiles(t) {
		for _, object := range file.made() {
			name := object.Kind + "-" + object.Name + ".json"
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(file.render(t, sampleName(object)).Template), 0o600))
			arguments = append(arguments, name)
		}
	}
	lint := exec.CommandContext(t.Context(), testtool.Path(t, "cfn-lint"), arguments...)
	lint.Dir = folder
	report, err := lint.CombinedOutput()
	require.NoError(t, err, "%s", report)
}

func TestSamplesShowEveryDefaultKind(t *testing.T) {
	shown := map[string]bool{}
	for _, file := range sampleFiles(t) {
		for _, object := range file.objects {
			shown[object.APIVersion+" "+object.Kind] = true
		}
	}
	kinds, err := catalog.Select("default")
	require.NoError(t, err)
	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)
	assert.True(t, bytes.Contains(readme, fmt.Appendf(nil, " %d [default kinds]", len(kinds))), "README.md must count %d", len(kinds))
	for _, entry := range kinds {
		assert.True(t, shown[entry.Group+"/v1alpha1 "+entry.Kind], "no sample has a %s", entry.Kind)
	}
}

func TestSamplesFitInOneNamespace(t *testing.T) {
	owners := map[string]string{}
	for _, file := range sampleFiles(t) {
		claim := func(kind, name string) {
			assert.Empty(t, owners[kind+"/"+name], "%s also has %s/%s", file.name, kind, name)
			owners[kind+"/"+name] = file.name
		}
		for name := range file.configMaps {
			claim("ConfigMap", name)
		}
		for _, object := range file.objects {
			claim(object.Kind, object.Name)
			published := file.render(t, sampleName(object)).Publication
			claim("ConfigMap", published.ConfigMap.Name)
			if published.Secret != nil {
				claim("Secret", published.Secret.Name)
			}
			if published.Service != nil {
				claim("Service", published.Service.Name)
			}
		}
	}
}

func TestSamplesHaveNoCycle(t *testing.T) {
	for _, file := range sampleFiles(t) {
		dependencies := func(target v1alpha1.ObjectReference) []v1alpha1.ObjectReference {
			return file.render(t, target).Dependencies(func(need templates.Need) bool {
				_, err := templates.PlannedARN(file.input(t, need.Reference.Target()), samplePlace)
				return need.PreferPlanned && err == nil
			})
		}
		for _, object := range file.objects {
			start := v1alpha1.ObjectReference{Kind: object.Kind, Name: object.Name, Namespace: object.Namespace}
			assert.Empty(t, templates.FindCycle(start, dependencies), file.name)
		}
	}
}

func TestSamplesAreInTheirReadme(t *testing.T) {
	readme, err := os.ReadFile(sampleFolder + "/README.md")
	require.NoError(t, err)
	for _, file := range sampleFiles(t) {
		assert.True(t, bytes.Contains(readme, []byte("`"+file.name+"`")), "README.md does not list %s", file.name)
	}
}

const samplePinsHeader = `# Object, stack name, logical IDs, fingerprint, replacement fingerprint.
# A new stack name or logical ID would make every user's resource again, and a new fingerprint would update every stack.
# -update only adds lines. After editing a sample itself, delete its line.
`

func TestSamplesKeepTheirNamesAndFingerprints(t *testing.T) {
	text, err := os.ReadFile(samplePins)
	require.NoError(t, err)
	pinned := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if key, pin, _ := strings.Cut(strings.TrimSpace(line), " "); key != "#" {
			pinned[key] = pin
		}
	}
	current := map[string]string{}
	for _, file := range sampleFiles(t) {
		for _, object := range file.made() {
			current[sampleName(object).String()] = samplePin(t, file.bind(t, object))
		}
	}
	for key, pin := range pinned {
		assert.Equal(t, pin, current[key], "%s changed: see the top of %s", key, samplePins)
	}
	for _, key := range slices.Sorted(maps.Keys(current)) {
		assert.True(t, pinned[key] != "" || sampleUpdating(), "%s is not pinned: run this test with -update", key)
	}
	if sampleUpdating() {
		maps.Copy(current, pinned)
		lines := []string{samplePinsHeader}
		for _, key := range slices.Sorted(maps.Keys(current)) {
			lines = append(lines, key+" "+current[key]+"\n")
		}
		require.NoError(t, os.WriteFile(samplePins, []byte(strings.Join(lines, "")), 0o600))
	}
}

func samplePin(t *testing.T, d *templates.Deployment) string {
	t.Helper()
	var template struct{ Resources map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(d.Template), &template))
	logicalIDs := strings.Join(slices.Sorted(maps.Keys(template.Resources)), ",")
	return fmt.Sprint(d.StackName, " ", logicalIDs, " ", d.Fingerprint, " ", d.ReplaceFingerprint)
}

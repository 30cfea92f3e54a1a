package inventory

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/internal/limits"
)

// secret stands wherever the files in testdata hold one.
const secret = "hunter2"

var files = []string{"shop.tfstate", "show.json", "ack.yaml", "crossplane.yaml"}

func all(Resource) bool { return true }

func parse(t *testing.T, text string) *Inventory {
	t.Helper()
	inv, err := Parse("file", []byte(text))
	require.NoError(t, err)
	return inv
}

func textOfFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func describe(inv *Inventory) string {
	var out strings.Builder
	for _, r := range inv.Resources {
		fmt.Fprintf(&out, "%s: %s %s/%s %v region=%s account=%s\n", r.Address, r.Kind, r.Namespace, r.Name, r.Identifier, r.Region, r.AccountID)
	}
	out.WriteString("\n")
	for _, l := range inv.LeftOut {
		fmt.Fprintf(&out, "%s: %s\n", l.Address, l.Message)
	}
	return out.String() + "\n" + inv.Release(all)
}

// state writes a state of queues with these keys.
func state(keys ...string) string {
	instances := make([]string, len(keys))
	for i, key := range keys {
		instances[i] = fmt.Sprintf(`{"index_key": %s, "attributes": {"id": "queue-%d"}}`, key, i)
	}
	return `{"version": 4, "serial": 1, "resources": [{"type": "aws_sqs_queue", "name": "q", "instances": [` +
		strings.Join(instances, ",") + `]}]}`
}

func TestEachOwnersFile(t *testing.T) {
	for _, name := range files {
		inv, err := Read(filepath.Join("testdata", name), nil)
		require.NoError(t, err)
		clitest.Golden(t, strings.TrimSuffix(name, filepath.Ext(name))+".golden", describe(inv))
		assert.NotContains(t, describe(inv), secret)
	}
}

func TestAFileThatPowerShellWroteReadsTheSame(t *testing.T) {
	for _, name := range files {
		text := textOfFile(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		inv, err := Read("-", strings.NewReader(wide))
		require.NoError(t, err)
		assert.Equal(t, describe(parse(t, text)), describe(inv))
	}
}

func TestOnlyWhatIsTakenIsReleasedAndItsPartsWithIt(t *testing.T) {
	inv := parse(t, textOfFile(t, "shop.tfstate"))
	steps := inv.Release(func(r Resource) bool { return r.Kind == "S3Bucket" })
	assert.Equal(t, []string{
		"state", "rm", `module.assets["us"].aws_s3_bucket.this[0]`, `module.assets["us"].aws_s3_bucket_versioning.this[0]`,
	}, runSteps(t, steps, ""))
	assert.Empty(t, inv.Release(func(Resource) bool { return false }))
}

func TestAPartFindsItsWholeHoweverItNamesIt(t *testing.T) {
	const arn = "arn:aws:any:eu-west-1:111122223333:"
	for _, c := range []struct{ whole, has, part, names string }{
		{"aws_cloudwatch_event_rule", `"id": "paid", "arn": "` + arn + `rule/paid"`,
			"aws_cloudwatch_event_target", `"event_bus_name": "default", "rule": "paid"`},
		{"aws_cloudwatch_event_rule", `"id": "shop/paid", "arn": "` + arn + `rule/shop/paid"`,
			"aws_cloudwatch_event_target", `"event_bus_name": "` + arn + `event-bus/shop", "rule": "paid"`},
		{"aws_api_gateway_stage", `"rest_api_id": "api1", "stage_name": "live"`,
			"aws_api_gateway_method_settings", `"rest_api_id": "api1", "stage_name": "live"`},
		{"aws_db_proxy_default_target_group", `"id": "pool", "arn": "` + arn + `target-group:prx-tg-1"`,
			"aws_db_proxy_target", `"db_proxy_name": "pool"`},
		{"aws_dynamodb_table", `"id": "carts", "replica": [{}], "arn": "` + arn + `table/carts"`,
			"aws_dynamodb_resource_policy", `"resource_arn": "` + arn + `table/carts"`},
		{"aws_secretsmanager_secret", `"name": "db", "arn": "` + arn + `secret:db-AbCdEf"`,
			"aws_secretsmanager_secret_version", `"secret_id": "db"`},
	} {
		const block = `{"type": %q, "name": "it", "instances": [{"attributes": {%s}}]}`
		text := fmt.Sprintf(`{"version": 4, "resources": [`+block+`,`+block+`]}`, c.part, c.names, c.whole, c.has)
		assert.Contains(t, parse(t, text).Release(all), c.part)
	}
}

func TestANamesakeInAnotherRegionIsAnotherResource(t *testing.T) {
	inv := parse(t, `{"version": 4, "resources": [
		{"type": "aws_ecr_repository", "name": "web", "instances": [
			{"index_key": "eu", "attributes": {"id": "web", "region": "eu-west-1"}},
			{"index_key": "us", "attributes": {"id": "web", "region": "us-east-1"}}]},
		{"type": "aws_ecr_lifecycle_policy", "name": "us", "instances": [{"attributes": {"repository": "web", "region": "us-east-1"}}]}]}`)
	require.Len(t, inv.Resources, 2)
	assert.NotContains(t, inv.Release(func(r Resource) bool { return r.Region == "eu-west-1" }), "aws_ecr_lifecycle_policy")
	assert.Contains(t, inv.Release(func(r Resource) bool { return r.Region == "us-east-1" }), "aws_ecr_lifecycle_policy")
}

// runSteps returns the arguments that the programs get from a shell. A call whose first is failing does so.
func runSteps(t *testing.T, steps, failing string) []string {
	t.Helper()
	programs := `terraform() { printf '%s\n' "$@"; [ "$1" != "` + failing + `" ]; }; kubectl() { terraform "$@"; }` + "\n"
	out, err := exec.Command("sh", "-c", programs+steps+"true").Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestAnyKeyReachesTerraformAsOneAddress(t *testing.T) {
	inv := parse(t, state(`"it's $(echo no) `+"`echo no`"+`"`, `"a\"b\\c"`, `"two\nlines\u001b"`, `"${x} %{y}"`, `"größe *"`, `7`))
	assert.Equal(t, []string{
		"state", "rm", `aws_sqs_queue.q["it's $(echo no) ` + "`echo no`" + `"]`, `aws_sqs_queue.q["a\"b\\c"]`,
		`aws_sqs_queue.q["two\nlines\u001b"]`, `aws_sqs_queue.q["$${x} %%{y}"]`, `aws_sqs_queue.q["größe *"]`, `aws_sqs_queue.q[7]`,
	}, runSteps(t, inv.Release(all), ""))
}

func TestNoObjectIsDeletedUnlessItsResourceWillBeKept(t *testing.T) {
	for name, keeps := range map[string]string{"ack.yaml": "annotate", "crossplane.yaml": "patch"} {
		steps := parse(t, textOfFile(t, name)).Release(all)
		assert.Contains(t, runSteps(t, steps, ""), "delete", name)
		assert.NotContains(t, runSteps(t, steps, keeps), "delete", name)
	}
}

func TestAnOwnerWithNothingGivesNothing(t *testing.T) {
	for _, text := range []string{`{"format_version":"1.0"}`, state(), "apiVersion: v1\nitems: []\nkind: List\n"} {
		assert.Equal(t, "\n\n", describe(parse(t, text)))
	}
}

func TestARefusalGivesTheFixAndNoSecret(t *testing.T) {
	const bucket = "apiVersion: s3.services.k8s.aws/v1alpha1\nkind: Bucket\n"
	deep := strings.Repeat(`{"child_modules": [`, 2*limits.Depth)
	for _, c := range []struct{ text, want string }{
		{"", "empty"},
		{"PK\x03\x04hunter2", "saved plan"},
		{"\x1f\x8b\x08hunter2", "gunzip"},
		{`{"format_version": "1.2", "variables": {"p": {"value": "hunter2"}}, "planned_values": {}}`, "this is a plan"},
		{`{"serial": 1, "lineage": "l", "meta": {}, "encrypted_data": "hunter2", "encryption_version": "v0"}`, "encrypted"},
		{`{"version": 3, "serial": 1, "modules": [{"outputs": {"p": "hunter2"}}]}`, "before Terraform 0.12"},
		{`{"version": 3, "serial": 1, "backend": {"config": {"secret_key": "hunter2"}}}`, "where the state is kept"},
		{`{"version": "hunter2", "serial": 1}`, "not known"},
		{`{"format_version": "2.0"}`, "not known"},
		{`{"format_version": "1.0", "provider_schemas": {}}`, "not a state"},
		{"{\"version\": 4,\n\"serial\": 1, \"outputs\": {\"p\": \"hunter2", "file:2:24: the JSON is cut short"},
		{`{"version": 4, "serial": 1, "outputs": hunter2}`, "damaged"},
		{`{"version": 4, "serial": 1, "resources": "hunter2"}`, "writes a list here"},
		{state("0") + state("1"), "one state at a time"},
		{"Acquiring state lock\n{\"terraform_version\": \"hunter2\"}", "something before it"},
		{strings.Replace(state("0"), `"q"`, `"q; hunter2"`, 1), "address"},
		{strings.Replace(state("0"), `aws_sqs_queue`, `module`, 1), "address"},
		{state(`"` + strings.Repeat(secret, 400) + `"`), "past the limit"},
		{`{"version": 4, "serial": 1, "resources": [{"instances": [` + strings.Repeat("{},", limits.StateEntries+1), "limit of 50,000"},
		{`{"format_version": "1.0", "values": {"root_module": ` + deep, "nested deeper"},
		{bucket + "metadata: {name: b}\nspec: {password: *hunter2}", "file:4:"},
		{bucket + "metadata: {name: b}\nspec: {hunter2: a, hunter2: b}", "duplicate key"},
		{bucket + "metadata: {name: --all}", "not one that a cluster stores"},
		{bucket + "metadata: {name: b, namespace: 'a; hunter2'}", "not one that a cluster stores"},
		{bucket + "#" + strings.Repeat("x", limits.FileBytes), "limit of 16 MiB"},
		{"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {p: hunter2}", "no object here"},
		{"resource \"aws_db_instance\" \"db\" {\n  password = \"hunter2\"\n}", "--from reads"},
	} {
		_, err := Parse("file", []byte(c.text))
		if assert.ErrorContains(t, err, c.want) {
			assert.NotContains(t, err.Error(), secret)
		}
	}
}

func TestAFileThatIsTooLargeIsNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, limits.StateBytes+1))
	_, err := Read(path, nil)
	assert.ErrorContains(t, err, "limit of 128 MiB")
	_, err = Read(filepath.Dir(path), nil)
	assert.ErrorContains(t, err, "folder")
}

func FuzzParse(f *testing.F) {
	for _, name := range files {
		f.Add(textOfFile(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if inv, err := Parse("file", []byte(text)); err == nil {
			for line := range strings.Lines(inv.Release(all)) {
				assert.Regexp(t, `^(# |  |terraform state rm|tofu state rm|kubectl )`, line)
			}
		}
	})
}

func BenchmarkALargeState(b *testing.B) {
	var text strings.Builder
	text.WriteString(`{"version": 4, "serial": 1, "resources": [{}`)
	padding := strings.Repeat(`"some_attribute_of_it": [{"nested": "a value of some length"}],`+"\n", 75)
	for i := range 10_000 {
		fmt.Fprintf(&text, `,{"type": "aws_sqs_queue", "name": "q%d", "instances": [{"attributes": {%s"id": "q%[1]d"}}]}`, i, padding)
	}
	data := []byte(text.String() + "]}")
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		inv, err := Parse("file", data)
		require.NoError(b, err)
		require.Len(b, inv.Resources, 10_000)
	}
}

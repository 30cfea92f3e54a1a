package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Each file has a queue, its dead-letter queue, and a versioned bucket. Its settings are out of date, as a file's may be.
func TestWhatAnOldOwnersFileListsIsAdoptedWithNoChange(t *testing.T) {
	e := harness.New(t, harness.Options{
		Account: "allow: {adopt: true}", Operator: harness.OperatorOptions{Kinds: "SQSQueue,S3Bucket", NoPeriodicChecks: true},
	})
	add := func(awsType, properties string) cfntest.Resource {
		var decoded map[string]any
		require.NoError(t, json.Unmarshal([]byte(properties), &decoded))
		resource, err := e.Cloud.Sim.AddResource(cfntest.Place{}, awsType, decoded)
		require.NoError(t, err)
		return resource
	}
	var made []cfntest.Resource
	var manifests string
	for _, file := range []string{"state.tfstate", "show.json", "ack.yaml", "crossplane.yaml"} {
		owner, _, _ := strings.Cut(file, ".")
		dead := add("AWS::SQS::Queue", `{"QueueName": "`+owner+`-dead"}`)
		made = append(made, dead,
			add("AWS::SQS::Queue", `{"QueueName": "`+owner+`-jobs", "DelaySeconds": 9,
				"RedrivePolicy": {"deadLetterTargetArn": "`+dead.ARN+`", "maxReceiveCount": 3}}`),
			add("AWS::S3::Bucket", `{"BucketName": "`+owner+`-assets", "VersioningConfiguration": {"Status": "Enabled"},
				"Tags": [{"Key": "team", "Value": "shop"}]}`))

		text, err := os.ReadFile(filepath.Join("testdata", "import", file))
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), file)
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "NAMESPACE", e.Namespace)), 0o600))
		written, err := e.Cairn("import", "--from", path, "--account", e.Account, "--aws-qps", "0")
		require.NoError(t, err, file)
		assert.Contains(t, written, "$(SQSQueue/"+owner+"-dead/arn)", file)
		assert.NotContains(t, written, "hunter2", file)
		manifests += written
	}
	require.Zero(t, e.Cloud.Sim.Writes())

	e.Apply(manifests)
	for _, before := range made {
		kind := map[string]string{"AWS::SQS::Queue": "SQSQueue", "AWS::S3::Bucket": "S3Bucket"}[before.Type]
		stack := e.Stack(e.WaitReady(kind, before.Name))
		after := e.Resource(before.Type, before.ID)
		assert.Equal(t, stack.Name, after.Stack, before.Name)
		assert.JSONEq(t, harness.JSON(t, before.Properties), harness.JSON(t, importWithoutOwnTags(after.Properties)), before.Name)
	}
	for _, entry := range e.Cloud.Sim.Journal() {
		if entry.LogicalID != stored.PlaceholderResource {
			assert.Contains(t, []cfntest.Event{cfntest.Imported, cfntest.Updated}, entry.Event, entry)
		}
	}
	assert.Empty(t, e.Operator.LoggedErrors())
}

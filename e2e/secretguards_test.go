package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestSecretsAndLeftoversStayWithTheirNamespace(t *testing.T) {
	e := harness.New(t, harness.Options{
		Account:  `allow: {adopt: true, secretPrefixes: ["/teams/{namespace}"]}`,
		Operator: harness.OperatorOptions{Kinds: "S3Bucket,ECSTaskDefinition", NoPeriodicChecks: true, Args: []string{"--log-level=debug"}},
	})

	e.RunParallel(t, "an output that repeats a Secret is withheld until the spec is mended", func(t *testing.T, e *harness.Env) {
		const kind, value = "ECSTaskDefinition", "echoed-" + secretMarker
		seen := e.WatchVersions(kind)
		e.Apply(harness.Data("Secret", "input", "token: "+value) +
			harness.Manifest(kind, "web", `properties: {family: $(Secret/input/token), containerDefinitions: [{name: web, image: web}]}`))
		e.WaitReason(kind, "web", v1alpha1.ReasonInvalidSpec, "withheld", "arn")
		assert.NotContains(t, e.ConfigMap("web-ecstaskdefinition"), "ARN")
		e.Patch(kind, "web", `spec: {properties: {family: plain}}`)
		assert.Contains(t, e.WaitReady(kind, "web").Status.Outputs["arn"], "plain")
		for _, text := range []string{harness.JSON(t, seen()), e.Kubectl("get", "events,configmaps", "-o", "json"), e.Operator.Logs()} {
			assert.NotContains(t, text, secretMarker)
		}
	})

	e.RunParallel(t, "a bucket goes only to the namespace that its owner names", func(t *testing.T, e *harness.Env) {
		heir, stranger := e.NewNamespace(), e.NewNamespace()
		bucket := e.CreateReady("S3Bucket", "books", fmt.Sprintf(`tags: {cairn.dev/move-to: %s}, properties: {bucketName: books}`,
			heir.Namespace))
		e.Remove("S3Bucket", "books")
		require.NoError(t, e.Cloud.Sim.DeleteStack(bucket.Status.Stack.ID))
		e.Eventually("the stack's end", func() bool { return e.Resource("AWS::S3::Bucket", "books").Stack == "" })

		const adopts = `deletionPolicy: Delete, adopt: {identifier: {bucketName: books}}, properties: {bucketName: books}`
		stranger.Apply(harness.Manifest("S3Bucket", "books", adopts))
		stranger.AssertRefused("S3Bucket", "books", v1alpha1.ReasonNotAllowed, "another namespace")
		stranger.Remove("S3Bucket", "books")
		moved := heir.CreateReady("S3Bucket", "books", adopts)
		assert.Equal(t, []cfntest.Event{cfntest.Created, cfntest.Retained, cfntest.Imported}, heir.Fate(moved))
	})
}

package upgrade

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/crd"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// Each spoiled value is what a release would have stored if it had differed from today's build in one rule.
func TestSpoiledStateIsReported(t *testing.T) {
	recorded := read(t, "1")
	dropSamples(&recorded.Kubernetes)
	set := func(namespace, name, value string, field ...string) {
		at := slices.IndexFunc(recorded.Kubernetes.Objects, func(object *unstructured.Unstructured) bool {
			return object.GetNamespace() == namespace && object.GetName() == name
		})
		require.NotEqual(t, -1, at, "there is no %s/%s", namespace, name)
		require.NoError(t, unstructured.SetNestedField(recorded.Kubernetes.Objects[at].Object, value, field...))
	}
	spoilRequests(t, recorded.AWS, "-raw-stack-raw-", "CairnFingerprint", strings.Repeat("0", 32))
	spoilRequests(t, recorded.AWS, "-retained-dead-letters-", v1alpha1.TagName, "another-name")
	set(recording.SecretReference, "login", base64.StdEncoding.EncodeToString([]byte("another hash")), "data", "password")
	set(recording.WaitingPlan, "renamed", "plan-another", "status", "plan", "id")
	set(recording.WaitingPlan, "renamed", "another", "status", "plan", "basis")
	set(recording.Adopted, "legacy-sqsqueue", "another-url", "data", "QUEUE_URL")
	// The recorded CRDs may be the same as today's, which would leave their upgrade untried.
	for _, definition := range recorded.Kubernetes.CRDs {
		definition.Annotations[crd.AnnotationSchemaHash] = "another"
	}

	s := upgrade(t, recorded, "SQSQueue,SecretsManagerSecret")
	s.testCRDsAreTodays(t)
	var reported []string
	for _, found := range s.takeoverDifferences(t) {
		reported = append(reported, found.subject+": "+found.aspect)
		assert.NotContains(t, found.subject, recording.Rollout, "nothing was spoiled there")
	}
	assert.Subset(t, reported, []string{
		"raw-stack/Stack/raw: writes",
		"secret-reference/SecretsManagerSecret/copy: writes",
		"retained/SQSQueue/dead-letters: reason",
		"waiting-plan/SQSQueue/renamed: plan",
		"adopted/ConfigMap/legacy-sqsqueue: key QUEUE_URL",
	})
}

func TestRecordingThatTheSimulatorDoesNotReproduceIsRefused(t *testing.T) {
	recorded := read(t, "1").AWS
	stack := recorded.Requests[0].Stack
	recorded.Stacks[stack].Resources["Main"] = "another-id"
	_, err := recorded.Replay(t.Context())
	assert.ErrorContains(t, err, "the stack "+stack)
}

// dropSamples leaves few CRDs, with which a cluster starts much sooner.
func dropSamples(k *recording.Kubernetes) {
	k.Objects = slices.DeleteFunc(k.Objects, func(object *unstructured.Unstructured) bool {
		return object.GetNamespace() == recording.Samples || object.GetKind() == "Blueprint" && object.GetName() != "fleet"
	})
	k.CRDs = slices.DeleteFunc(k.CRDs, func(definition *apiextensionsv1.CustomResourceDefinition) bool {
		return !slices.ContainsFunc(k.Objects, func(object *unstructured.Unstructured) bool {
			return object.GetKind() == definition.Spec.Names.Kind
		})
	})
}

// spoilRequests gives a stack another value for a parameter or a tag.
func spoilRequests(t *testing.T, aws recording.AWS, partOfStackName, key, value string) {
	spoiled := false
	for _, request := range aws.Requests {
		for field, text := range request.Form {
			if text == key && strings.Contains(request.Stack, partOfStackName) {
				request.Form[strings.TrimSuffix(field, "Key")+"Value"] = value
				spoiled = true
			}
		}
	}
	require.True(t, spoiled, "no request for %s has %s", partOfStackName, key)
}

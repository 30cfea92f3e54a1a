package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// blueprintFixesValues needs an Account with the value delay.
func blueprintFixesValues(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Mailbox", `
Parameters:
  Name: {Type: String}
  Delay: {Type: Number}
  Team: {Type: String, Default: "$(cairn:namespace)"}
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Name, DelaySeconds: !Ref Delay}}
  Secret:
    Type: AWS::SecretsManager::Secret
    Properties: {SecretString: !Sub '{"username": "${Team}", "password": "a/b-swordfish"}'}
Outputs:
  Arn: {Value: !GetAtt Queue.Arn}
  Login: {Value: !Ref Secret}
`, `secretOutputs: [Login], values: {Name: $(cairn:namespace)-$(cairn:name), Delay: $(cairn:values.delay)}, `+
		`outputs: {secret: {name: $(cairn:name)-login, data: {URL: "smtp://$(self/username):$(self/passwordEscaped)@mail"}}}`)
	e.WaitCondition("Blueprint", "mailbox", v1alpha1.ConditionWarnings, metav1.ConditionTrue, "Parameters.Team.Default", "spec.values")
	require.ErrorContains(t, e.TryApply(harness.Manifest("Mailbox", "bad", "properties: {delay: 1}")), `unknown field "spec.properties.delay"`)
	first := e.CreateReady("Mailbox", "news", "")
	assert.Contains(t, first.Status.Outputs["arn"], ":"+e.Namespace+"-news")
	assert.Equal(t, "4", queueProperty(e, "Mailbox", "news", "DelaySeconds"))
	assert.Equal(t, "smtp://$(cairn:namespace):a%2Fb-swordfish@mail", e.Secret("news-login")["URL"])

	// The API server has written Team's default into the instance.
	e.Patch("Blueprint", "mailbox", "spec: {values: {Team: $(cairn:namespace)}}")
	e.Eventually("the fixed value to be published", func() bool { return e.Secret("news-login")["USERNAME"] == e.Namespace })
	e.WaitReady("Mailbox", "news")

	writes := e.Writes("Mailbox", "news")
	e.Patch("Blueprint", "mailbox", "spec: {outputs: {secret: {data: {BOX: $(cairn:name)}}}}")
	e.Eventually("the new key to be published", func() bool { return e.Secret("news-login")["BOX"] == "news" })
	assert.Equal(t, writes, e.Writes("Mailbox", "news"))
	e.Delete("Secret", "news-login")
	e.Eventually("the Secret to be repaired", func() bool { return e.Exists("Secret", "news-login") })

	e.Patch("Blueprint", "mailbox", "spec: {values: {Delay: $(cairn:values.pause)}}")
	e.WaitReason("Blueprint", "mailbox", v1alpha1.ReasonInvalidSpec, e.Namespace+"/news", "has no value pause")
	e.Patch("Blueprint", "mailbox", "spec: {values: {Delay: 4, Name: $(cairn:name)-$(cairn:namespace)}}")
	assert.Contains(t, fmt.Sprint(e.WaitPlan("Mailbox", "news").Status.Plan.Changes), "Replace")
	e.Patch("Blueprint", "mailbox", "spec: {values: {Name: $(cairn:namespace)-$(cairn:name)}}")
	e.WaitReady("Mailbox", "news")

	e.Create("Mailbox", "letters", "movedFrom: {name: news}, approval: Never")
	e.WaitReason("Mailbox", "letters", v1alpha1.ReasonWaitingForReference)
	e.Delete("Mailbox", "news")
	assert.Contains(t, fmt.Sprint(e.WaitPlan("Mailbox", "letters").Status.Plan.Changes), "Replace")
	e.Resource("AWS::SQS::Queue", first.Status.Outputs["arn"])
}

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func blueprintTypedReferences(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Tuned", `
Parameters:
  Delay: {Type: Number, MinValue: 0, MaxValue: 900, Default: 0, Description: In seconds.}
  Archive: {Type: String, AllowedValues: [true, false], Default: false}
  Tier: {Type: String, AllowedValues: [small, large], Default: small}
  Ports: {Type: List<Number>, Default: "80"}
Conditions:
  Archives: !Equals [!Ref Archive, true]
Resources:
  Queue: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: !Ref Delay}}
  Bucket: {Type: "AWS::S3::Bucket", Condition: Archives}
Outputs:
  Arn: {Value: !GetAtt Queue.Arn}
  Settings: {Value: !Join [" ", [!Ref Tier, !Join ["+", !Ref Ports]]]}
`, "")
	for _, bad := range []string{`delay: "5"`, "delay: true", "delay: {}", "archive: 1", `archive: "true"`, "tier: huge", "ports: [http]"} {
		key, _, _ := strings.Cut(bad, ":")
		assert.ErrorContains(t, e.TryApply(harness.Manifest("Tuned", "bad", "properties: {"+bad+"}")), "spec.properties."+key, bad)
	}

	e.Apply(harness.Data("ConfigMap", "stage", `delay: "5", archive: "true", tier: large, ports: "80,443"`)+
		harness.Manifest("Tuned", "app", `properties: {delay: $(ConfigMap/stage/delay), archive: $(ConfigMap/stage/archive),
  tier: $(ConfigMap/stage/tier), ports: [22, "$(split:ConfigMap/stage/ports)"]}`), "--server-side")
	assert.Equal(t, "large 22+80+443", e.WaitReady("Tuned", "app").Status.Outputs["settings"])
	assert.Equal(t, "5", queueProperty(e, "Tuned", "app", "DelaySeconds"))

	e.Patch("ConfigMap", "stage", `data: {delay: "901", tier: huge}`)
	e.WaitReason("Tuned", "app", v1alpha1.ReasonInvalidSpec, "spec.properties.delay", "at most 900", "one of small, large")
	assert.Len(t, e.Writes("Tuned", "app"), 1)

	e.Patch("ConfigMap", "stage", `data: {delay: "5", tier: large, archive: "false"}`)
	e.WaitReason("Tuned", "app", v1alpha1.ReasonAwaitingApproval)

	e.Eventually("kubectl explain to begin with the type", func() bool {
		return strings.Contains(e.Kubectl("get", "--raw", "/openapi/v3"), "apis/blueprints.cairn.dev/v1alpha1") &&
			strings.Contains(e.Kubectl("get", "--raw", "/openapi/v3/apis/blueprints.cairn.dev/v1alpha1"), "Tuned")
	})
	assert.Contains(t, strings.Join(strings.Fields(e.Kubectl("explain", "tuned.spec.properties.delay")), " "),
		"DESCRIPTION: A number from 0 to 900, or a reference. In seconds.")
}

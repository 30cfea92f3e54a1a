package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestWarnings(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "StepFunctionsStateMachine", NoPeriodicChecks: true}})
	e.RunParallel(t, "a null that kubectl apply drops is reported, and JSON text keeps it", warnsOfADroppedNull)
	e.RunParallel(t, "a Blueprint's typo reaches no instance", holdsABlueprintsTypo)
}

func warnsOfADroppedNull(t *testing.T, e *harness.Env) {
	const (
		kind       = "StepFunctionsStateMachine"
		definition = `{"StartAt":"Note","States":{"Note":{"Type":"Pass","ResultPath":null,"End":true}}}`
		spec       = `properties: {roleArn: "arn:aws:iam::123456789012:role/flow", %s}`
	)
	e.Apply(harness.Manifest(kind, "flow", fmt.Sprintf(spec, "definition: "+definition)))
	e.WaitEvent("flow", v1alpha1.ReasonLikelyMistake, "spec.properties.definition.States.Note.ResultPath", "definitionString")
	e.WaitReady(kind, "flow")

	e.Apply(harness.Manifest(kind, "flow", fmt.Sprintf(spec, "definitionString: '"+definition+"'")))
	e.WaitReady(kind, "flow")
	assert.Equal(t, definition, e.Cloud.Sim.Resources("AWS::StepFunctions::StateMachine")[0].Properties["DefinitionString"])
	assert.NotContains(t, e.Kubectl("get", kind, "flow", "-o", "jsonpath={.status.conditions}"), v1alpha1.ConditionWarnings)
}

func holdsABlueprintsTypo(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Careful", harness.QueueTemplate("", "DelaySeconds: 1"), "")
	e.Create("Careful", "q", "")
	e.WaitMessage("Blueprint", "careful", "serving the kind Careful: 1 of 1")
	e.EditBlueprint("careful", harness.QueueTemplate("", "DelaySecond: 2"))
	e.WaitReason("Blueprint", "careful", v1alpha1.ReasonLikelyMistake, "Properties.DelaySecond")
	e.LookAgain("Careful", "q")
	assert.Empty(t, e.UpdatedStacks())

	e.Kubectl("annotate", "blueprint", "careful", v1alpha1.AnnotationIgnoreWarnings+"=template.Resources")
	e.WaitReason("Blueprint", "careful", v1alpha1.ReasonRolloutFailed, "DelaySecond")
}

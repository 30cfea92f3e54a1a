package compare_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestWhatABlueprintsEditDeletesWaitsForTheInstancesOwner(t *testing.T) {
	const (
		head = "Parameters: {Alerts: {Type: String, Default: a}}\nConditions: {Alerting: !Equals [!Ref Alerts, a]}\nResources:\n"
		kept = "  Events: {Type: AWS::SNS::Topic}\n"
		both = head + kept + "  Alerts2: {Type: AWS::SNS::Topic, Condition: Alerting}\n"
	)
	retained := strings.Replace(both, "Condition: Alerting", "DeletionPolicy: Retain", 1)
	byDesign := head + kept + "  Task: {Type: AWS::ECS::TaskDefinition}\n"
	for name, c := range map[string]struct {
		before, after, spec string
		waits, evenIfNever  bool
	}{
		"a resource is taken out":        {both, head + kept, "", true, false},
		"its condition is changed":       {both, strings.Replace(both, "Alerts, a]", "Alerts, b]", 1), "", true, false},
		"another template is applied":    {both, head + "  Other: {Type: AWS::SNS::Topic}\n", "", true, true},
		"the instance switches it off":   {both, both, "properties: {alerts: b}", false, false},
		"the resource is retained":       {retained, head + kept, "", false, false},
		"its type is replaced routinely": {byDesign, head + kept, "", false, false},
	} {
		comparison := fixture.GivenInstance(t, c.after, c.spec).After(fixture.GivenInstance(t, c.before, ""))
		risk := templates.Risk{Destructive: comparison.Destructive(), Overwritten: comparison.Overwritten()}
		assert.NotEmpty(t, comparison.Changes, name)
		assert.Equal(t, c.waits, risk.NeedsApproval(v1alpha1.ApprovalOnReplace), name)
		assert.Equal(t, c.evenIfNever, risk.NeedsApproval(v1alpha1.ApprovalNever), name)
	}
	assert.False(t, fixture.GivenStack(t, head+kept, "").After(fixture.GivenStack(t, both, "")).Destructive(), "a Stack's owner edits it")
}

func TestWhatABlueprintsValueSwitchesOffWaitsToo(t *testing.T) {
	const template = `
Parameters: {Alerts: {Type: String, Default: "no"}, Audit: {Type: String, Default: "yes"}}
Conditions: {Both: !And [!Equals [!Ref Alerts, "yes"], !Equals [!Ref Audit, "yes"]]}
Resources: {Events: {Type: AWS::SNS::Topic}, More: {Type: AWS::SNS::Topic, Condition: Both}}
`
	const on = "values: {Alerts: 'yes'}"
	waits := func(settings, spec string) bool {
		comparison := fixture.InstanceOf(t, template, settings, spec).After(fixture.InstanceOf(t, template, on, ""))
		assert.NotEmpty(t, comparison.Changes)
		return comparison.Destructive()
	}
	assert.True(t, waits("values: {Alerts: never}", ""))
	assert.True(t, waits("values: {Alerts: 'no'}", ""), "fixed at its default")
	assert.True(t, waits("", ""), "no longer fixed")
	assert.False(t, waits(on, "properties: {audit: 'no'}"))
}

package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
)

func widgetBlueprint(delay int, rollout string) string {
	return fmt.Sprintf("- {apiVersion: cairn.dev/v1alpha1, kind: Blueprint, metadata: {name: w}, spec: {kind: Widget, %s"+
		"template: \"Resources: {Q: {Type: 'AWS::SQS::Queue', Properties: {DelaySeconds: %d}}}\"}}\n", rollout, delay)
}

func TestAPlanSaysWhenAnInstanceGetsABlueprintsEdit(t *testing.T) {
	const rest = `- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {ring: canary}}}
- {apiVersion: blueprints.cairn.dev/v1alpha1, kind: Widget, metadata: {name: a}}`
	now := clitest.Deploy(t, widgetBlueprint(1, "")+rest)
	served, err := now.Blueprint("Widget")
	require.NoError(t, err)
	now.All()[0].Status.Blueprint = &v1alpha1.InstanceStatus{Revision: served.Latest.Revision, AppliedRevision: served.Latest.Revision}

	const turn = "this instance gets the latest revision of the Blueprint w in its turn"
	for rollout, notes := range map[string][]string{
		"": nil,
		"rollout: {waves: [{matchLabels: {ring: dev}}, {matchLabels: {ring: canary}}]}, ": {turn + ", in wave 2 of 3"},
		"rollout: {paused: true}, ": {"the rollout is paused. Once it goes on, " + turn},
	} {
		objects := planOf(t, now, widgetBlueprint(2, rollout)).Objects
		require.Len(t, objects, 1, rollout)
		assert.Equal(t, update, objects[0].Action, rollout)
		assert.Equal(t, notes, objects[0].Notes, rollout)
		assert.Empty(t, planOf(t, now, widgetBlueprint(1, rollout)).Objects, "a rollout is no part of a revision")
	}
}

func TestAWaveThatIsNoSelectorIsRefusedAtItsLine(t *testing.T) {
	_, err := clitest.Load(t, widgetBlueprint(1, "rollout: {waves: [{}, {matchExpressions: [{key: ring, operator: Is}]}]}, "), nil)
	assert.ErrorContains(t, err, "input.yaml:1: Blueprint/w: spec.rollout.waves[1].matchExpressions[0].operator: ")
}

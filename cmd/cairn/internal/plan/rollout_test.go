package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/clitest"
	"github.com/cairn-operator/cairn/internal/limits"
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

func TestAPlanWarnsOfAWaveThatWouldProveNothing(t *testing.T) {
	now := clitest.Deploy(t, widgetBlueprint(1, "")+`- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {ring: canary}}}
- {apiVersion: blueprints.cairn.dev/v1alpha1, kind: Widget, metadata: {name: a}}`)
	warnings := func(delay int, ring string) []string {
		return emptyWaves(clitest.Read(t, widgetBlueprint(delay, "rollout: {waves: [{matchLabels: {ring: "+ring+"}}]}, "), now), now)
	}
	assert.Empty(t, warnings(2, "canary"))
	assert.Empty(t, warnings(1, "canry"), "nothing is rolled out")
	require.Len(t, warnings(2, "canry"), 1)
	assert.Contains(t, warnings(2, "canry")[0], "Blueprint/w: spec.rollout.waves[0] selects no instance's namespace")
}

func TestAPlanRefusesAnEditThatWouldPushOutARevisionInUse(t *testing.T) {
	manifests := widgetBlueprint(0, "")
	for i := range limits.KeptRevisions {
		manifests += fmt.Sprintf("- {apiVersion: blueprints.cairn.dev/v1alpha1, kind: Widget, metadata: {name: w%d}}\n", i)
	}
	now := clitest.Deploy(t, manifests)
	served, err := now.Blueprint("Widget")
	require.NoError(t, err)
	for i, instance := range now.All() {
		revision := clitest.Read(t, widgetBlueprint(i, ""), nil).Blueprints()[0].Revision
		served.Revisions[revision.Revision] = revision
		instance.Status.Blueprint = &v1alpha1.InstanceStatus{Revision: revision.Revision, AppliedRevision: revision.Revision}
	}

	refused := planOf(t, now, widgetBlueprint(100, "rollout: {paused: true}, "))
	assert.ErrorContains(t, refused.problems, "input.yaml:1: Blueprint/w: spec: instances still need 8 earlier revisions")
	require.NotEmpty(t, refused.Objects)
	assert.Equal(t, failed, refused.Objects[0].Action)
	assert.Contains(t, refused.Objects[0].Error, "spec.rollout.passOver")

	for why, edit := range map[string]string{
		"a revision that is kept":   widgetBlueprint(1, "rollout: {paused: true}, "),
		"instances are passed over": widgetBlueprint(100, "rollout: {passOver: [shop]}, "),
		"no spec.rollout":           widgetBlueprint(100, ""),
	} {
		assert.NoError(t, planOf(t, now, edit).problems, why)
	}
}

package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates"
)

func readRollout(t *testing.T, spec string, waves ...v1alpha1.WaveState) (*resolve.Rollout, error) {
	blueprint := &v1alpha1.Blueprint{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &blueprint.Spec.Rollout))
	for _, state := range waves {
		blueprint.Status.Waves = append(blueprint.Status.Waves, v1alpha1.WaveStatus{State: state})
	}
	return resolve.ReadRollout(blueprint)
}

func rollout(t *testing.T, spec string, waves ...v1alpha1.WaveState) *resolve.Rollout {
	read, err := readRollout(t, spec, waves...)
	require.NoError(t, err)
	return read
}

func TestANamespaceIsInTheFirstWaveThatSelectsIt(t *testing.T) {
	r := rollout(t, "waves: [{matchLabels: {a: x}}, {matchExpressions: [{key: b, operator: Exists}]}]")
	for wave, labels := range []map[string]string{{"a": "x", "b": "x"}, {"b": "x"}, {"a": "y"}} {
		assert.Equal(t, wave, r.WaveOf(&metav1.ObjectMeta{Labels: labels}))
	}
	assert.Equal(t, 2, r.WaveOf(nil))
}

func TestAWaveThatIsNoSelectorAlwaysGetsTheSameMessage(t *testing.T) {
	for range 20 {
		r, err := readRollout(t, "waves: [{matchLabels: {a b: x, c d: x, e f: x}}]")
		require.ErrorContains(t, err, `spec.rollout.waves[0].matchLabels: Invalid value: "a b"`)
		assert.Equal(t, 1, r.WaveOf(&metav1.ObjectMeta{}))
	}
}

func TestWhichRevisionAnInstanceFollowsWithoutATurn(t *testing.T) {
	stable, bad, latest := revision(t, "", 1), revision(t, "", 2), revision(t, "Size: {Type: Number, Default: 1}", 3)
	const waves = "waves: [{matchLabels: {ring: canary}}]"
	before := rollout(t, waves, v1alpha1.WaveOpen, v1alpha1.WaveWaiting)
	open := rollout(t, waves, v1alpha1.WaveDone, v1alpha1.WaveOpen)
	stopped := rollout(t, waves, v1alpha1.WaveDone, v1alpha1.WaveStopped)
	paused := rollout(t, "{paused: true, "+waves+"}", v1alpha1.WaveDone, v1alpha1.WaveOpen)
	s, b, l := stable.Revision, bad.Revision, latest.Revision
	for name, c := range map[string]struct {
		rollout                 *resolve.Rollout
		follows, applied, wants string
		busy                    bool
	}{
		"new, before its wave":             {before, "", "", s, false},
		"new, in its wave":                 {open, "", "", l, false},
		"new, after a failure":             {stopped, "", "", s, false},
		"new, in a pause":                  {paused, l, "", s, false},
		"being made when the pause came":   {paused, l, "", l, true},
		"behind":                           {open, s, s, s, false},
		"has had its turn":                 {stopped, l, s, l, false},
		"had its turn before the pause":    {paused, l, s, s, false},
		"updating when the pause came":     {paused, l, s, l, true},
		"stuck at a superseded revision":   {before, b, s, s, false},
		"stuck, with no rollout":           {nil, b, s, b, false},
		"stuck at an edit that was undone": {paused, b, l, l, false},
		"updating to one that was undone":  {paused, b, l, b, true},
	} {
		world, instance := resolvetest.New(), deployed(object(t, "Widget", "w", ""))
		blueprint := serving(stable, bad, latest)
		blueprint.Rollout, blueprint.Stable, blueprint.HasTurn = c.rollout, s, func(resolve.ID) bool { return c.rollout.IsPaused() }
		world.Blueprints["Widget"] = blueprint
		instance.Status.Blueprint = &v1alpha1.InstanceStatus{Revision: c.follows, AppliedRevision: c.applied}
		if c.busy {
			instance.Status.Operation = &v1alpha1.Operation{}
		}
		r := resolved(t, world, instance)
		assert.Empty(t, r.Obstacles, name)
		assert.Equal(t, c.wants, r.Revision, name)
		assert.Equal(t, c.rollout != nil && c.wants != l, r.Delay != nil, name)
	}
}

func TestANewParameterIsNoWayPastTheWaves(t *testing.T) {
	old, latest := revision(t, "", 1), revision(t, "Size: {Type: Number, Default: 1}", 2)
	world, blueprint := resolvetest.New(), serving(old, latest)
	blueprint.Rollout, blueprint.Stable = rollout(t, "waves: [{matchLabels: {ring: canary}}]"), old.Revision
	blueprint.HasTurn = func(resolve.ID) bool { return false }
	world.Blueprints["Widget"] = blueprint
	const asks = "properties: {size: 2}"
	for _, instance := range []*v1alpha1.Resource{object(t, "Widget", "new", asks), running(object(t, "Widget", "old", asks), old.Revision)} {
		r := resolved(t, world, instance)
		requireObstacle(t, r, v1alpha1.ReasonWaitingForTurn, "in wave 2 of 2")
		assert.Equal(t, old.Revision, r.Revision)
		assert.Nil(t, r.Deployment)
	}
}

func TestAnOwnerWhoSetsWhatIsHandedBackIsNotToldToRemoveIt(t *testing.T) {
	const size = "Size: {Type: Number, Default: 1}"
	spec := widgetSpec(size, 1)
	spec.Values = &apiextensionsv1.JSON{Raw: []byte(`{"Size": 2}`)}
	old, err := resolve.ParseRevision(spec, false)
	require.NoError(t, err)
	latest, world := revision(t, size, 1), resolvetest.New()
	blueprint := serving(old, latest)
	blueprint.Rollout, blueprint.HasTurn = rollout(t, "paused: true"), func(resolve.ID) bool { return false }
	world.Blueprints["Widget"] = blueprint

	r := resolved(t, world, running(object(t, "Widget", "w", "properties: {size: 3}"), old.Revision))
	requireObstacle(t, r, v1alpha1.ReasonWaitingForTurn, "spec.properties.size fits only revision "+latest.Revision+", and waits for it: ")
}

const requiredSize = "Size: {Type: Number}"

func withFixedSize(t *testing.T, delay int) *templates.Blueprint {
	spec := widgetSpec(requiredSize, delay)
	spec.Values = &apiextensionsv1.JSON{Raw: []byte(`{"Size": 2}`)}
	parsed, err := resolve.ParseRevision(spec, false)
	require.NoError(t, err)
	return parsed
}

func TestAnInstanceThatMissedTheFixingOfItsValueStillWaitsForLaterEdits(t *testing.T) {
	old, fixed, between, latest := revision(t, requiredSize, 1), withFixedSize(t, 1), withFixedSize(t, 2), withFixedSize(t, 3)
	world, blueprint := resolvetest.New(), serving(withFixedSize(t, 0), old, fixed, between, latest)
	blueprint.Rollout, blueprint.HasTurn = rollout(t, "waves: [{matchLabels: {ring: canary}}]"), func(resolve.ID) bool { return false }
	world.Blueprints["Widget"] = blueprint

	instance := running(object(t, "Widget", "w", ""), old.Revision)
	assert.Equal(t, sets.New(old.Revision, fixed.Revision, latest.Revision), blueprint.Needed(latest, []*v1alpha1.Resource{instance}))
	for _, follows := range []string{old.Revision, fixed.Revision} {
		instance.Status.Blueprint.Revision = follows
		r := resolved(t, world, instance)
		assert.Empty(t, r.Obstacles)
		assert.Equal(t, fixed.Revision, r.Revision)
		assert.NotNil(t, r.Delay)
	}
}

func TestAnInstanceWhoseValueTheBlueprintNowFixesDoesNotWaitForItsWave(t *testing.T) {
	old, latest, world := revision(t, requiredSize, 1), withFixedSize(t, 1), resolvetest.New()
	blueprint := serving(old, latest)
	blueprint.Rollout, blueprint.HasTurn = rollout(t, "paused: true"), func(resolve.ID) bool { return false }
	world.Blueprints["Widget"] = blueprint

	r := resolved(t, world, running(object(t, "Widget", "w", ""), old.Revision))
	assert.Empty(t, r.Obstacles)
	assert.Equal(t, latest.Revision, r.Revision)
	assert.Nil(t, r.Delay)
}

func TestARevisionIsNeededForADefaultThatWasWrittenIntoAnInstance(t *testing.T) {
	old, between := revision(t, "", 1), revision(t, "Size: {Type: Number, Default: 1}", 1)
	latest := revision(t, "Size: {Type: Number, Default: 2}", 1)
	needed := func(properties string) sets.Set[string] {
		instance := running(object(t, "Widget", "w", "properties: {"+properties+"}"), old.Revision)
		return serving(old, between, latest).Needed(latest, []*v1alpha1.Resource{instance})
	}
	assert.Equal(t, sets.New(old.Revision, between.Revision, latest.Revision), needed("size: 1"))
	assert.Equal(t, sets.New(old.Revision, latest.Revision), needed("size: 2"))
}

package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

func widgetSpec(parameters string, delay int) v1alpha1.BlueprintSpec {
	const template = `{Parameters: {%s}, Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {DelaySeconds: %d}}},
  Outputs: {Url: {Value: u}}}`
	return v1alpha1.BlueprintSpec{Kind: "Widget", Template: fmt.Sprintf(template, parameters, delay)}
}

func revision(t *testing.T, parameters string, delay int) *templates.Blueprint {
	t.Helper()
	parsed, err := resolve.ParseRevision(widgetSpec(parameters, delay), false)
	require.NoError(t, err)
	return parsed
}

// serving returns a Blueprint whose latest revision is the last.
func serving(revisions ...*templates.Blueprint) *resolve.Blueprint {
	blueprint := &resolve.Blueprint{Latest: revisions[len(revisions)-1], Revisions: map[string]*templates.Blueprint{}}
	for _, each := range revisions {
		blueprint.Revisions[each.Revision] = each
		blueprint.Order = append(blueprint.Order, each.Revision)
	}
	return blueprint
}

func running(instance *v1alpha1.Resource, revision string) *v1alpha1.Resource {
	deployed(instance).Status.Blueprint = &v1alpha1.InstanceStatus{Revision: revision, AppliedRevision: revision}
	return instance
}

func TestAnInstanceMovesToTheLatestRevisionInItsTurn(t *testing.T) {
	old, latest := revision(t, "", 1), revision(t, "Size: {Type: Number, Default: 1}", 2)
	world := resolvetest.New()
	world.Blueprints["Widget"] = serving(old, latest)
	world.Blueprints["Widget"].HasTurn = func(id resolve.ID) bool { return id.Name == "admitted" }

	neverWorked := running(object(t, "Widget", "never-worked", ""), old.Revision)
	neverWorked.Status.Blueprint.AppliedRevision = ""
	for instance, want := range map[*v1alpha1.Resource]*templates.Blueprint{
		running(object(t, "Widget", "held", ""), old.Revision):                           old,
		running(object(t, "Widget", "defaulted", "properties: {size: 1}"), old.Revision): old,
		running(object(t, "Widget", "admitted", ""), old.Revision):                       latest,
		running(object(t, "Widget", "asks", "properties: {size: 2}"), old.Revision):      latest,
		running(object(t, "Widget", "moved", ""), latest.Revision):                       latest,
		object(t, "Widget", "new", ""):                                                   latest,
		neverWorked:                                                                      latest,
	} {
		r := resolved(t, world, instance)
		require.Empty(t, r.Obstacles, instance.Name)
		assert.Equal(t, want.Revision, r.Revision, instance.Name)
		assert.Contains(t, r.Rendered.Template, map[*templates.Blueprint]string{old: `"DelaySeconds":1`, latest: `"DelaySeconds":2`}[want])
	}

	broken := resolved(t, world, running(object(t, "Widget", "broken", "properties: {colour: red}"), old.Revision))
	requireObstacle(t, broken, v1alpha1.ReasonInvalidSpec, "colour")
	assert.Equal(t, old.Revision, broken.Revision, "a mistake is no way past the queue")
}

func TestAnInstanceWhoseRevisionIsGoneWaitsForItsTurn(t *testing.T) {
	world, instance := resolvetest.New(), running(object(t, "Widget", "w", ""), "forgotten")
	requireObstacle(t, resolved(t, world, instance), v1alpha1.ReasonWaitingForReference, "a Blueprint that serves the kind Widget")

	blueprint := serving(revision(t, "", 2))
	world.Blueprints["Widget"] = blueprint
	blueprint.HasTurn = func(resolve.ID) bool { return false }
	r := resolved(t, world, instance)
	requireObstacle(t, r, v1alpha1.ReasonWaitingForReference, "waiting for its turn")
	assert.Empty(t, r.Revision)
	assert.Nil(t, r.Deployment)

	blueprint.HasTurn = func(resolve.ID) bool { return true }
	assert.Equal(t, blueprint.Latest.Revision, resolved(t, world, instance).Revision)
}

func TestAnEditBreaksOnlyAnInstanceThatWorksAndReliesOnWhatGoes(t *testing.T) {
	blueprint, next := serving(revision(t, "Size: {Type: Number, Default: 1}", 1)), revision(t, "", 1)
	breaks := func(properties string) error {
		return blueprint.Breaks(next, object(t, "Widget", "w", "properties: {"+properties+"}"), resolvetest.Cluster, nil)
	}
	assert.ErrorContains(t, breaks("size: 2"), "size")
	assert.NoError(t, breaks("size: 1"), "the API server filled that in")
	assert.NoError(t, breaks("size: 2, colour: red"), "it was broken already")
}

func TestReadBlueprintGoesOnWithoutARevisionThatItCannotRead(t *testing.T) {
	spec := widgetSpec("", 1)
	spec.Kind = "SQSQueue"
	id := stored.RevisionID(spec)
	blueprint := &v1alpha1.Blueprint{Spec: spec}
	blueprint.Status.Revision = id
	blueprint.Status.Revisions = []v1alpha1.BlueprintRevision{{ID: "torn", Template: []byte("x")}, stored.PackRevision(spec, id)}

	read, err := resolve.ReadBlueprint(blueprint, nil)
	require.ErrorContains(t, err, "revision torn cannot be read")
	require.NotNil(t, read.Latest, "it keeps its kind, though the catalog has one of that name")
	assert.Equal(t, "SQSQueue", read.Latest.Kind)
	again, _ := resolve.ReadBlueprint(blueprint, read.Revisions)
	assert.Same(t, read.Latest, again.Latest)

	_, err = resolve.ParseRevision(spec, false)
	assert.ErrorContains(t, err, "choose another name")
}

func TestAStacksTemplateComesFromAConfigMap(t *testing.T) {
	world, stack := resolvetest.New(), object(t, "Stack", "s", "template: $(ConfigMap/templates/s)")
	requireObstacle(t, resolved(t, world, stack), v1alpha1.ReasonNotAllowed, "allow.stacks")

	world.Accounts["default"].Spec.Allow.Stacks = true
	requireObstacle(t, resolved(t, world, stack), v1alpha1.ReasonWaitingForReference, "spec.template: waiting for ConfigMap/templates")

	world.Datas["ConfigMap/shop/templates"] = map[string]string{"s": widgetSpec("", 7).Template}
	assert.Contains(t, resolved(t, world, stack).Deployment.Template, `"DelaySeconds":7`)
}

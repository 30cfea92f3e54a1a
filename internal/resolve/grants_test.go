package resolve_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates"
)

// offering is a revision with the queues Old and New.
func offering(t *testing.T, access string) *templates.Blueprint {
	t.Helper()
	spec := v1alpha1.BlueprintSpec{Kind: "Widget", Template: `Resources: {Old: {Type: "AWS::SQS::Queue"}, New: {Type: "AWS::SQS::Queue"}}`}
	require.NoError(t, yaml.UnmarshalStrict([]byte(access), &spec.Access))
	parsed, err := resolve.ParseRevision(spec, false)
	require.NoError(t, err)
	return parsed
}

// widgetOn has the outputs of a revision, with each one's key for a value that only AWS would know.
func widgetOn(t *testing.T, revision *templates.Blueprint, spec string) *v1alpha1.Resource {
	t.Helper()
	instance := running(object(t, "Widget", "w", spec), revision.Revision)
	for key, value := range revision.Offered() {
		instance.Status.Outputs[key] = cmp.Or(value, key)
	}
	return instance
}

func grantWorld(revisions ...*templates.Blueprint) *resolvetest.World {
	world := resolvetest.New()
	world.Accounts[v1alpha1.DefaultAccount].Spec.Allow.UnboundedIAM = true
	world.Blueprints["Widget"] = serving(revisions...)
	world.Blueprints["Widget"].Name = "widget"
	return world
}

func reader(t *testing.T, more string) *v1alpha1.Resource {
	t.Helper()
	return object(t, "IAMManagedPolicy", "reader", "grants: [{kind: Widget, name: w, access: read, "+more+"}]")
}

func requireReaches(t *testing.T, r *resolve.Resolution, queue string) {
	t.Helper()
	require.Empty(t, r.Obstacles)
	arns := slices.Collect(maps.Values(r.Deployment.Parameters))
	for _, name := range []string{"Old", "New"} {
		assert.Equal(t, name == queue, slices.Contains(arns, "cairnAccessArn"+name), name)
	}
	assert.NotContains(t, r.Deployment.Template, "sqs:SendMessage")
	assert.Len(t, r.Dependencies, 1)
}

func TestAGrantFollowsTheRevisionThatItsInstanceRuns(t *testing.T) {
	old, renamed := offering(t, "read: [{resource: Old}]"), offering(t, "read: [{resource: New}]")
	none := offering(t, "write: [{resource: New}]")
	world, policy := grantWorld(old, renamed), reader(t, "")
	requireObstacle(t, resolved(t, world, policy), v1alpha1.ReasonWaitingForReference, "Widget/w, which does not exist")

	instance := world.Put(widgetOn(t, old, ""))
	first := resolved(t, world, policy)
	requireReaches(t, first, "Old")
	deployed(policy, instance)
	for _, key := range first.Rendered.Outputs {
		policy.Status.Outputs[key] = "set"
	}
	world.Put(widgetOn(t, renamed, ""))
	requireReaches(t, resolved(t, world, policy), "New")

	world.Blueprints["Widget"].Latest = none
	requireReaches(t, resolved(t, world, policy), "New")
	world.Put(widgetOn(t, none, ""))
	policy.Generation++
	last := resolved(t, world, policy)
	requireReaches(t, last, "")
	assert.Contains(t, last.Deployment.Warnings("", nil)[0].Message, "read reaches nothing in Widget/w")
}

func TestANewGrantMustReachSomething(t *testing.T) {
	none, some := offering(t, ""), offering(t, "read: [{resource: Old}]")
	world := grantWorld(none)
	const refusal = "the Blueprint widget lists nothing for read in its spec.access"
	requireObstacle(t, resolved(t, world, reader(t, "")), v1alpha1.ReasonInvalidSpec, refusal)

	// It had the queue by its ARN, and keeps that until the grant by name can take over.
	policy := deployed(reader(t, ""), world.Put(widgetOn(t, none, "")))
	requireObstacle(t, resolved(t, world, policy), v1alpha1.ReasonInvalidSpec, refusal)
	world.Blueprints["Widget"] = serving(none, some)
	requireObstacle(t, resolved(t, world, policy), v1alpha1.ReasonWaitingForReference, "to run revision "+some.Revision)

	misspelt := object(t, "IAMManagedPolicy", "p", "grants: [{kind: SQSQeue, name: w, access: read}]")
	requireObstacle(t, resolved(t, world, misspelt), v1alpha1.ReasonInvalidSpec, "did you mean SQSQueue?")
}

func TestAGrantOnAnotherNamespacesInstanceNeedsSharing(t *testing.T) {
	revision := offering(t, "read: [{resource: Old}]")
	world, policy := grantWorld(revision), reader(t, "namespace: shop")
	policy.Namespace = "billing"
	world.Put(widgetOn(t, revision, ""))
	requireObstacle(t, resolved(t, world, policy), v1alpha1.ReasonNotAllowed, "is shared with this namespace")
	world.Put(widgetOn(t, revision, "sharedWith: [billing]"))
	requireReaches(t, resolved(t, world, policy), "Old")
}

// updatedOnceRead puts an instance's next revision in place as soon as the present one has been read.
type updatedOnceRead struct {
	*resolvetest.World
	next *v1alpha1.Resource
}

func (w updatedOnceRead) Object(id resolve.ID) (*v1alpha1.Resource, error) {
	defer w.Put(w.next)
	return w.World.Object(id)
}

func TestAGrantTakesItsLevelAndItsARNFromOneRevision(t *testing.T) {
	old, next := offering(t, "read: [{resource: Old}]"), offering(t, "read: [{resource: New}]")
	world := grantWorld(old, next)
	world.Put(widgetOn(t, old, ""))
	requireReaches(t, resolved(t, updatedOnceRead{world, widgetOn(t, next, "")}, reader(t, "")), "Old")

	clear(world.All)
	assert.Nil(t, resolved(t, updatedOnceRead{world, widgetOn(t, old, "")}, reader(t, "")).Deployment)
}

package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates/reference"
)

// renewing is a World in which every output is about to be made anew. It counts how often objects are placed.
type renewing struct {
	*resolvetest.World
	placed int
}

func (w *renewing) Pending(_ string, ref reference.Reference) bool {
	return ref.Source == reference.Object
}

func (w *renewing) Account(name string) (*resolve.Account, error) {
	w.placed++
	return w.World.Account(name)
}

func previewed(t *testing.T, world resolve.World, o *v1alpha1.Resource) *resolve.Resolution {
	t.Helper()
	r, err := resolve.NewPreviewer(world, resolvetest.Cluster).Resolve(o)
	require.NoError(t, err)
	return r
}

func fieldsOf(obstacles resolve.Obstacles) []string {
	var fields []string
	for _, obstacle := range obstacles {
		fields = append(fields, obstacle.Field)
	}
	return fields
}

func TestAPreviewFindsEveryObstacle(t *testing.T) {
	world := resolvetest.New()
	const rest = "region: us-east-1, dependsOn: [{kind: Nothing, name: n}], outputs: {configMap: {data: {K: $(SQSQueue/q/arm)}}}, "
	renders := previewed(t, world, object(t, "SQSQueue", "a", rest+"properties: {queueName: $(SQSQueue/absent/arn)}"))
	assert.ElementsMatch(t, []string{"spec.region", "spec.dependsOn[0]", "spec.outputs.configMap.data.K", "spec.properties.queueName"},
		fieldsOf(renders.Obstacles))
	assert.NotNil(t, renders.Deployment)

	broken := previewed(t, world, object(t, "SQSQueue", "a", rest+"properties: {queueName: '{{resolve:ssm:x}}'}"))
	assert.Nil(t, broken.Rendered)
	assert.ElementsMatch(t, fieldsOf(renders.Obstacles), fieldsOf(broken.Obstacles))
}

func TestAPendingOutputIsJudgedByTheOtherObjectsSpec(t *testing.T) {
	world := &renewing{World: resolvetest.New()}
	world.Put(deployed(object(t, "S3Bucket", "b", "outputs: {extra: [dualStackDomainName]}")))
	world.Put(object(t, "S3Bucket", "plain", ""))

	for _, key := range []string{"arn", "dualStackDomainName"} {
		r := previewed(t, world, parameter(t, "p", "$(S3Bucket/b/"+key+")"))
		assert.Empty(t, r.Obstacles)
		assert.True(t, onlyValue(t, r).Pending, key)
	}
	requireValue(t, previewed(t, world, parameter(t, "p", "$(S3Bucket/plain/region)")), resolvetest.Region)
	requireObstacle(t, previewed(t, world, parameter(t, "p", "$(S3Bucket/plain/dualStackDomainName)")), v1alpha1.ReasonInvalidSpec, "extra")
}

func TestAPlannedARNInAnUnknownPlaceIsUnknown(t *testing.T) {
	world := resolvetest.New()
	world.Accounts["default"].ID = ""
	world.Put(object(t, "SQSQueue", "q", "properties: {queueName: q}"))
	r := previewed(t, world, parameter(t, "p", "$(SQSQueue/q/plannedArn)"))
	assert.Equal(t, resolve.Value{Text: "arn:aws:sqs:eu-west-1:000000000000:q", Unknown: true, Planned: true}, onlyValue(t, r))
}

func TestAPreviewerRendersEachObjectOnce(t *testing.T) {
	world := &renewing{World: resolvetest.New()}
	world.Put(parameter(t, "p0", "text"))
	for i := range 20 {
		world.Put(parameter(t, fmt.Sprint("p", i+1), fmt.Sprintf("$(SSMParameter/p0/id) $(SSMParameter/p%d/id)", i)))
	}
	previewer := resolve.NewPreviewer(world, resolvetest.Cluster)
	for _, o := range world.All {
		r, err := previewer.Resolve(o)
		require.NoError(t, err)
		require.Empty(t, r.Obstacles)
	}
	assert.Equal(t, len(world.All), world.placed)
}

package resolve_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/templates/reference"
)

func TestWhatAReferenceComesTo(t *testing.T) {
	world := resolvetest.New()
	world.Datas["ConfigMap/shop/settings"] = map[string]string{"key": "text"}
	world.Kinds["KMSKey"] = resolve.Kind{}
	world.Kinds["SNSTopic"] = resolve.Kind{Installed: true, Unreadable: "forbidden"}
	world.Blueprints["Widget"] = serving(revision(t, "", 1))
	world.Put(deployed(object(t, "SQSQueue", "ready", "")))
	world.Put(deployed(object(t, "S3Bucket", "ready", "")))
	world.Put(object(t, "SQSQueue", "new", "properties: {queueName: named}"))
	world.Put(object(t, "SQSQueue", "homeless", "account: absent, properties: {queueName: named}"))
	world.Put(object(t, "Widget", "new", ""))
	for name, spec := range map[string]string{"shared": "sharedWith: ['sh*']", "private": ""} {
		queue := object(t, "SQSQueue", name, spec)
		queue.Namespace = "platform"
		world.Put(deployed(queue))
	}

	for text, want := range map[string]string{
		"$(ConfigMap/settings/key)":       "text",
		"$(SQSQueue/ready/arn)":           "arn-ready",
		"$(platform/SQSQueue/shared/arn)": "arn-shared",
		"$(SQSQueue/new/plannedArn)":      "arn:aws:sqs:eu-west-1:123456789012:named",
	} {
		t.Run(text, func(t *testing.T) { requireValue(t, resolved(t, world, parameter(t, "p", text)), want) })
	}

	const waits, invalid, denied = v1alpha1.ReasonWaitingForReference, v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonNotAllowed
	for text, want := range map[string][2]string{
		"$(ConfigMap/absent/key)":                     {waits, "which does not exist"},
		"$(ConfigMap/settings/other)":                 {waits, "to have the key other"},
		"$(SQSQueue/absent/arn)":                      {waits, "which does not exist"},
		"$(SQSQueue/new/arn)":                         {waits, "to be Ready"},
		"$(SQSQueue/homeless/plannedArn)":             {waits, "an Account that it may use"},
		"$(KMSKey/k/arn)":                             {waits, "is not installed"},
		"$(SNSTopic/t/arn)":                           {waits, "cannot read: forbidden"},
		"$(SQSQeue/ready/arn)":                        {invalid, "did you mean SQSQueue?"},
		"$(Account/default/arn)":                      {invalid, "has no stacks"},
		"$(SQSQueue/absent/arm)":                      {invalid, "did you mean arn?"},
		"$(SQSQueue/new/arm)":                         {invalid, "did you mean arn?"},
		"$(Widget/new/urn)":                           {invalid, "did you mean url?"},
		"$(S3Bucket/ready/dualStackDomainName)":       {invalid, "spec.outputs.extra"},
		"$(SQSQueue/ready/plannedArn)":                {invalid, "needs a literal"},
		"$(Widget/new/plannedArn)":                    {invalid, "only a kind from the catalog"},
		"$(SQSQueue/absent/arn)$(SQSQueue/ready/arm)": {invalid, "did you mean arn?"},
		"$(platform/SQSQueue/private/arn)":            {denied, "no object platform/SQSQueue/private is shared"},
		"$(platform/SQSQueue/absent/arn)":             {denied, "no object platform/SQSQueue/absent is shared"},
		"$(platform/SQSQueue/private/arm)":            {denied, "is shared"},
	} {
		t.Run(text, func(t *testing.T) {
			r := resolved(t, world, parameter(t, "p", text))
			requireObstacle(t, r, want[0], want[1])
			assert.Nil(t, r.Deployment)
		})
	}
}

func TestOnlyANewDependencyMustBeAtRest(t *testing.T) {
	for name, trouble := range map[string]func(*v1alpha1.Resource){
		"edited":  func(o *v1alpha1.Resource) { o.Generation++ },
		"deleted": func(o *v1alpha1.Resource) { o.DeletionTimestamp = &metav1.Time{} },
		"busy": func(o *v1alpha1.Resource) {
			o.Status.Operation = &v1alpha1.Operation{}
			o.Status.Conditions[0].Status = metav1.ConditionFalse
		},
		"vanished": func(o *v1alpha1.Resource) {
			o.Status.Conditions[0].Reason = v1alpha1.ReasonStackMissing
			o.Status.Conditions[0].Status = metav1.ConditionFalse
		},
	} {
		t.Run(name, func(t *testing.T) {
			world := resolvetest.New()
			queue := world.Put(deployed(object(t, "SQSQueue", "q", "")))
			trouble(queue)
			user, follower := parameter(t, "p", "$(SQSQueue/q/arn)"), object(t, "SNSTopic", "t", "dependsOn: [{kind: SQSQueue, name: q}]")
			waiting := resolved(t, world, user)
			requireObstacle(t, waiting, v1alpha1.ReasonWaitingForReference, "waiting for SQSQueue/q")
			requireObstacle(t, resolved(t, world, follower), v1alpha1.ReasonWaitingForReference, "spec.dependsOn[0]: waiting")

			forTarget, err := resolve.Lookup(world, request(user), waiting.Rendered.Needs)
			require.NoError(t, err)
			assert.Empty(t, forTarget.Obstacles)
			assert.Equal(t, "arn-q", onlyValue(t, forTarget).Text)

			requireValue(t, resolved(t, world, deployed(user, queue)), "arn-q")
			assert.Empty(t, resolved(t, world, deployed(follower, queue)).Obstacles)
		})
	}
}

func TestADefaultOutputThatAStackPredatesIsWanted(t *testing.T) {
	world := resolvetest.New()
	queue := world.Put(deployed(object(t, "SQSQueue", "q", "")))
	r := resolved(t, world, parameter(t, "p", "$(SQSQueue/q/queueUrl)"))
	requireObstacle(t, r, v1alpha1.ReasonWaitingForReference, "to publish queueUrl")
	assert.Equal(t, []resolve.Output{{Object: resolve.IDOf(queue), Key: "queueUrl"}}, r.Wanted)
}

func TestValuesReachTheDeployment(t *testing.T) {
	world := resolvetest.New()
	queue := object(t, "SQSQueue", "q", "properties: {delaySeconds: $(ConfigMap/settings/delay)}")
	world.Datas["ConfigMap/shop/settings"] = map[string]string{"delay": "soon"}
	requireObstacle(t, resolved(t, world, queue), v1alpha1.ReasonInvalidSpec, "must be a whole number")

	database := object(t, "RDSDBInstance", "db", "properties: {engine: postgres, masterUserPassword: $(Secret/db/password)}")
	world.Datas["Secret/shop/db"] = map[string]string{"password": "first-password"}
	var sealed []string
	sealing := request(database)
	sealing.Seal = func(stack, secret string) string {
		sealed = append(sealed, stack, secret)
		return "sealed"
	}
	r, err := resolve.Resolve(world, sealing)
	require.NoError(t, err)
	require.NotNil(t, r.Deployment)
	assert.Equal(t, []string{r.Placement.StackName, "first-password"}, sealed)
}

// failing is a World that cannot read ConfigMaps or objects.
type failing struct {
	*resolvetest.World
	err error
}

func (f failing) Data(reference.Source, string, string) (map[string]string, error) { return nil, f.err }
func (f failing) Object(resolve.ID) (*v1alpha1.Resource, error)                    { return nil, f.err }

func TestAFailureOfTheWorldIsNeverTheUsersMistake(t *testing.T) {
	for _, text := range []string{"$(ConfigMap/settings/key)", "$(platform/SQSQueue/q/arn)"} {
		for _, failure := range []error{resolve.ErrLoading, errors.New("timed out")} {
			_, err := resolve.Resolve(failing{resolvetest.New(), failure}, request(parameter(t, "p", text)))
			assert.ErrorIs(t, err, failure)
		}
		r := resolved(t, failing{resolvetest.New(), resolve.ErrUnknown}, parameter(t, "p", text))
		assert.Empty(t, r.Obstacles)
		assert.True(t, onlyValue(t, r).Unknown)
	}
}

func TestSummaryPutsEveryRefusalAheadOfAWait(t *testing.T) {
	wait := resolve.Obstacle{Reason: v1alpha1.ReasonWaitingForReference, Field: "a", Message: "waits"}
	wrong := resolve.Obstacle{Reason: v1alpha1.ReasonInvalidSpec, Field: "b", Message: "is wrong"}
	denied := resolve.Obstacle{Reason: v1alpha1.ReasonNotAllowed, Message: "denied"}
	assert.Nil(t, resolve.Obstacles{}.Summary())
	assert.Equal(t, &resolve.Obstacle{Reason: wait.Reason, Message: "a: waits"}, resolve.Obstacles{wait, wait}.Summary())
	assert.Equal(t, &resolve.Obstacle{Reason: denied.Reason, Message: "b: is wrong; denied"},
		resolve.Obstacles{wait, wrong, denied}.Summary())
}

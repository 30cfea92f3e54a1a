package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
)

func policySpec(queue string) string {
	return "properties: {queues: ['" + queue + "'], policyDocument: {Statement: []}}"
}

func TestAQueueHasOnePolicyOwner(t *testing.T) {
	world := resolvetest.New()
	owner := world.Put(deployed(object(t, "SQSQueuePolicy", "owner", policySpec("url"))))
	owner.Status.Outputs[resolve.PolicyClaims] = "url"
	rival := world.Put(object(t, "SQSQueuePolicy", "a-rival", policySpec("url")))
	assert.Contains(t, resolved(t, world, owner).Rendered.Outputs, resolve.PolicyClaims)
	assert.Empty(t, resolved(t, world, owner).Obstacles)
	requireObstacle(t, resolved(t, world, rival), v1alpha1.ReasonInvalidSpec, "shop/SQSQueuePolicy/owner writes it")
	requireObstacle(t, previewed(t, &renewing{World: world}, rival), v1alpha1.ReasonInvalidSpec, "owner writes it")

	owner.Spec = object(t, "SQSQueuePolicy", "owner", policySpec("other")).Spec
	requireObstacle(t, resolved(t, world, rival), v1alpha1.ReasonInvalidSpec, "owner writes it")
	assert.Empty(t, previewed(t, &renewing{World: world}, rival).Obstacles, "it is about to let go")
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// neighbourhood makes objects that the checks on policies and deliveries look at.
type neighbourhood struct {
	t      *testing.T
	random *rand.Rand
}

func (n neighbourhood) spec(kind string) v1alpha1.ResourceSpec {
	names := func(kind string) string { return pick(n.random, "$("+kind+"/a/arn)", "id-a", "arn-a", "arn-b") }
	spec := map[string]string{
		"SQSQueue": pick(n.random, "", "allowFrom: [{kind: SNSTopic, name: a}]", "properties: {kmsMasterKeyId: "+names("KMSKey")+"}"),
		"KMSKey":   pick(n.random, "", "allowFrom: [{kind: SNSTopic, name: a}]"),

		"SQSQueuePolicy":   policySpec(names("SQSQueue")),
		"LambdaPermission": "properties: {principal: sns.amazonaws.com, functionName: " + names("LambdaFunction") + "}",
		"SNSSubscription": "properties: {topicArn: " + names("SNSTopic") + ", " +
			pick(n.random, "protocol: sqs, endpoint: "+names("SQSQueue"), "protocol: lambda, endpoint: "+names("LambdaFunction")) + "}",
	}[kind]
	return object(n.t, kind, "any", spec).Spec
}

// fill gives a random value to everything in a struct, also to fields that are added after this test was written.
func (n neighbourhood) fill(value reflect.Value) {
	switch kind := value.Kind(); {
	case !value.CanSet():
	case n.random.IntN(3) == 0:
		value.SetZero()
	case kind == reflect.Struct:
		for i := range value.NumField() {
			n.fill(value.Field(i))
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		n.fill(value.Elem())
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		n.fill(value.Index(0))
	case kind == reflect.String:
		value.SetString(pick(n.random, "Ready", "True", "False", "id-a"))
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(n.random.Int64N(3))
	}
}

// change returns the object after one change that the API server allows.
func (n neighbourhood) change(before *v1alpha1.Resource) *v1alpha1.Resource {
	after := before.DeepCopy()
	switch n.random.IntN(7) {
	case 0:
		after.Spec = n.spec(after.Kind)
		after.Generation++
	case 1:
		after.UID = types.UID(fmt.Sprint(n.random.Int()))
		after.CreationTimestamp = metav1.NewTime(time.Unix(n.random.Int64N(100), 0))
	case 2:
		after.Status.Outputs = pick(n.random, nil, map[string]string{
			"id": "id-" + after.Name, "arn": "arn-" + after.Name, resolve.PolicyClaims: pick(n.random, "", "id-a", "id-b"),
		})
	case 3:
		after.Labels = map[string]string{"any": fmt.Sprint(n.random.Int())}
		after.Annotations = after.Labels
		n.fill(reflect.ValueOf(&after.Finalizers).Elem())
	case 4:
		after.DeletionTimestamp = &metav1.Time{}
		after.Generation++
	default:
		n.fill(reflect.ValueOf(&after.Status).Elem())
		after.Status.Outputs = before.Status.Outputs
	}
	return after
}

// A World wakes those who listed an object only if ListingDiffers, so no other change may alter a verdict.
func TestListingDiffersCoversAllThatIsReadOfListedObjects(t *testing.T) {
	n := neighbourhood{t, rand.New(rand.NewPCG(3, 4))}
	world := resolvetest.New()
	var ids []resolve.ID
	kinds := []string{"SQSQueue", "SQSQueuePolicy", "SNSTopic", "SNSSubscription", "KMSKey", "LambdaFunction", "LambdaPermission"}
	for _, kind := range kinds {
		for _, name := range []string{"a", "b"} {
			o := world.Put(deployed(object(t, kind, name, "")))
			o.Spec = n.spec(kind)
			ids = append(ids, resolve.IDOf(o))
		}
	}
	// The object that is judged stays as it was, since a change to itself always wakes it.
	verdicts := func(judged []*v1alpha1.Resource) []string {
		var all []string
		for _, o := range judged {
			all = append(all, fmt.Sprint(resolve.PolicyOwnerRefusal(world, o)), resolve.DeliveryAdvice(world, o))
		}
		return all
	}
	unnoticed, mattered := 0, 0
	for range 3000 {
		before := world.All[pick(n.random, ids...)]
		after := n.change(before)
		var judged []*v1alpha1.Resource
		for _, kind := range []string{"SQSQueue", "SQSQueuePolicy", "SNSSubscription"} {
			judged = append(judged, world.Objects(kind, home)...)
		}
		was := verdicts(judged)
		world.Put(after)
		is := verdicts(judged)
		if !resolve.ListingDiffers(before, after) {
			unnoticed++
			require.Equal(t, was, is, "from %+v\nto %+v", before, after)
		} else if !reflect.DeepEqual(was, is) {
			mattered++
		}
	}
	assert.Greater(t, unnoticed, 500)
	assert.Greater(t, mattered, 50)
	assert.True(t, resolve.ListingDiffers(nil, world.All[ids[0]]))
	assert.True(t, resolve.ListingDiffers(world.All[ids[0]], nil))
}

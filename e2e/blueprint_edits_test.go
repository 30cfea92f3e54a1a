package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const laneTimeout = "Timeout: {Type: Number, Default: 30}"

var (
	laneWithoutDelay = harness.QueueTemplate(laneTimeout, "VisibilityTimeout: !Ref Timeout")
	laneWithDelay    = harness.QueueTemplate(laneTimeout+", Delay: {Type: Number, Default: 5}",
		"VisibilityTimeout: !Ref Timeout, DelaySeconds: !Ref Delay")
)

func TestBlueprintEditsThatMeetAnInstancesEdit(t *testing.T) {
	e := harness.New(t, harness.Options{Proxy: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})

	e.Run(t, "a parameter stays if an instance took it up a moment before", func(t *testing.T, e *harness.Env) {
		serveLanes(e, "NearLane")
		frozen := e.FreezeWatches("nearlanes")
		e.Patch("NearLane", "slow", "spec: {properties: {delay: 9}}")
		reads := e.CountRequests(harness.Requests{Verbs: "get list", Resource: "nearlanes"})
		e.EditBlueprint("nearlane", laneWithoutDelay)
		e.Eventually("the operator to judge the edit, or to look past its cache", func() bool {
			return reads.Matched() > 0 || harness.Reason(e.Get("Blueprint", "nearlane")) != ""
		})
		frozen.Lift()
		assertDelayStays(t, e, "NearLane")
	})

	e.Run(t, "a parameter stays if an instance takes it up while the edit is being accepted", func(t *testing.T, e *harness.Env) {
		serveLanes(e, "CrossLane")
		schema := e.HoldRequests(harness.Requests{Verbs: "update patch", Resource: "customresourcedefinitions"})
		e.EditBlueprint("crosslane", laneWithoutDelay)
		e.Eventually("the operator to send the new schema", func() bool { return schema.Matched() > 0 })
		e.Patch("CrossLane", "slow", "spec: {properties: {delay: 9}}")
		schema.Lift()
		assertDelayStays(t, e, "CrossLane")
	})

	e.Run(t, "an instance that is invalid is named, and still counts for what its stack runs", func(t *testing.T, e *harness.Env) {
		e.ServeBlueprint("KeyedLane", harness.QueueTemplate("Key: {Type: String}", "KmsMasterKeyId: !Ref Key"), "")
		for _, name := range []string{"good", "bad"} {
			e.Create("KeyedLane", name, "properties: {key: alias/lane}")
		}
		e.WaitMessage("Blueprint", "keyedlane", "serving the kind KeyedLane: 2 of 2")
		e.Patch("KeyedLane", "bad", "spec: {properties: {key: $(aws:nothing)}}")
		e.WaitReason("KeyedLane", "bad", v1alpha1.ReasonInvalidSpec)
		e.WaitMessage("Blueprint", "keyedlane", "2 of 2", "1 with troubles of their own ("+e.Namespace+"/bad)")
		assert.EqualValues(t, 2, e.Blueprint("keyedlane").Status.Updated)

		e.Patch("KeyedLane", "bad", "spec: {properties: {key: alias/lane}}")
		e.Eventually("nothing to be pending", func() bool { return len(e.Blueprint("keyedlane").Status.Pending) == 0 })
	})
}

// serveLanes serves laneWithDelay to the instances bare and slow, which both leave the delay at its default.
func serveLanes(e *harness.Env, kind string) {
	e.ServeBlueprint(kind, laneWithDelay, "")
	e.CreateReady(kind, "bare", "")
	e.CreateReady(kind, "slow", "properties: {timeout: 600}")
	e.WaitReason("Blueprint", strings.ToLower(kind), v1alpha1.ReasonAvailable, "2 of 2")
}

// assertDelayStays checks that the edit to laneWithoutDelay is refused, and that the instance slow gets its delay of 9.
func assertDelayStays(t *testing.T, e *harness.Env, kind string) {
	t.Helper()
	blueprint := e.WaitAtRest("Blueprint", strings.ToLower(kind))
	require.Equal(t, v1alpha1.ReasonInvalidSpec, harness.Reason(blueprint), harness.Message(blueprint))
	assert.Contains(t, harness.Message(blueprint), e.Namespace+"/slow")
	for name, delay := range map[string]string{"slow": "9", "bare": "5"} {
		e.LookAgain(kind, name)
		e.WaitReady(kind, name)
		assert.Equal(t, delay, queueProperty(e, kind, name, "DelaySeconds"), name)
	}
	assert.JSONEq(t, `{"timeout": 600, "delay": 9}`, string(e.Get(kind, "slow").Spec.Properties.Raw))
}

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestRecovery(t *testing.T) {
	operator := harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic,DynamoDBTable", Resync: time.Second}
	e := harness.New(t, harness.Options{Operator: operator})

	e.Run(t, "a refused update keeps the outputs, and a revert makes it Ready", func(t *testing.T, e *harness.Env) {
		e.CreateReady("SQSQueue", "jobs", `properties: {visibilityTimeout: 30}`)
		before := e.ConfigMap("jobs-sqsqueue")
		e.Fail("SQSQueue", "jobs", cfntest.OnUpdate, "the timeout is not to our liking "+strings.Repeat("x", 5000))
		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 60}}`)
		failed := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonUpdateFailed)
		assert.Contains(t, harness.Message(failed), "not to our liking")
		assert.Less(t, len(harness.Message(failed)), 1600)
		assert.Equal(t, before, e.ConfigMap("jobs-sqsqueue"))

		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 30}}`)
		assert.Nil(t, e.WaitReady("SQSQueue", "jobs").Status.Failure)
	})

	e.Run(t, "a failed rollback is continued", func(t *testing.T, e *harness.Env) {
		queue := e.CreateReady("SQSQueue", "jobs", "")
		match := cfntest.Match{Stack: queue.Status.Stack.Name}
		e.Inject(cfntest.Fault{Match: match, Fail: cfntest.OnUpdate, Times: 1, Message: "once"})
		e.Inject(cfntest.Fault{Match: match, Fail: cfntest.OnRollback, Times: 1, Message: "once more"})
		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 60}}`)
		e.WaitReady("SQSQueue", "jobs")
		assert.Equal(t, []string{"CreateStack", "UpdateStack", "ContinueUpdateRollback", "UpdateStack"}, e.WritesTo(queue))
	})

	e.Run(t, "skipping a resource in a rollback needs approval", func(t *testing.T, e *harness.Env) {
		queue := e.CreateReady("SQSQueue", "jobs", "")
		stopFailing := e.Fail("SQSQueue", "jobs", cfntest.OnUpdate, "cannot go forward")
		e.Fail("SQSQueue", "jobs", cfntest.OnRollback, "cannot go back")
		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 60}}`)
		stuck := e.WaitPlan("SQSQueue", "jobs")
		assert.Equal(t, v1alpha1.PlanSkipRollback, stuck.Status.Plan.Purpose)
		assert.Contains(t, harness.Message(stuck), "cannot go back")
		assert.Contains(t, harness.Message(stuck), stuck.Status.Plan.ID)
		assert.NotContains(t, e.Stack(queue).Statuses, "UPDATE_ROLLBACK_COMPLETE")

		stopFailing()
		e.Patch("SQSQueue", "jobs", `metadata: {annotations: {cairn.dev/approve: `+stuck.Status.Plan.ID+`}}`)
		e.WaitReady("SQSQueue", "jobs")
	})

	e.Run(t, "a resource that a cleanup leaves behind is reported", func(t *testing.T, e *harness.Env) {
		old := e.CreateReady("SNSTopic", "events", `approval: Never, properties: {topicName: cleanup-one}`).Status.Outputs["id"]
		e.Fail("SNSTopic", "events", cfntest.OnCleanup, "still has subscribers")
		e.Patch("SNSTopic", "events", `spec: {properties: {topicName: cleanup-two}}`)
		left := e.WaitReady("SNSTopic", "events").Status.LeftBehind
		require.Len(t, left, 1)
		assert.Equal(t, old, left[0].ID)
		assert.Contains(t, left[0].Reason, "still has subscribers")
		e.WaitEvent("events", "LeftBehind", old)
	})

	e.Run(t, "early validation's own detail reaches status", func(t *testing.T, e *harness.Env) {
		e.Apply(harness.Queue("jobs", `overrides: {NoSuchProperty: 1}`))
		assert.Contains(t, harness.Message(e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonCreateFailed)), "NoSuchProperty")
	})

	e.Run(t, "a lost reply makes no second request", func(t *testing.T, e *harness.Env) {
		for _, action := range []string{"CreateStack", "UpdateStack", "DeleteStack"} {
			e.Inject(cfntest.Fault{Match: cfntest.Match{Action: action, Stack: "*-" + e.Namespace + "-*"}, LoseReply: true, Times: 1})
		}
		queue := e.CreateReady("SQSQueue", "jobs", "")
		e.Patch("SQSQueue", "jobs", `spec: {properties: {visibilityTimeout: 60}}`)
		e.WaitReady("SQSQueue", "jobs")
		e.Remove("SQSQueue", "jobs")
		assert.Equal(t, []string{"CreateStack", "UpdateStack", "DeleteStack"}, e.WritesTo(queue))
	})

	e.Run(t, "a vanished stack with data is made again only after approval", func(t *testing.T, e *harness.Env) {
		table := e.CreateReady("DynamoDBTable", "orders", `properties: {`+harness.TableProperties+`}`)
		topic := e.CreateReady("SNSTopic", "events", "")
		require.NoError(t, e.Cloud.Sim.DeleteStack(table.Status.Stack.Name))
		require.NoError(t, e.Cloud.Sim.DeleteStack(topic.Status.Stack.Name))
		missing := e.WaitReason("DynamoDBTable", "orders", v1alpha1.ReasonStackMissing)
		e.Wait("SNSTopic", "events", "a new stack", func(r *v1alpha1.Resource) bool {
			return harness.Reason(r) == v1alpha1.ReasonAvailable && r.Status.Stack.ID != topic.Status.Stack.ID
		})
		assert.False(t, e.HasStack(table))
		assert.Equal(t, []cfntest.Event{cfntest.Created, cfntest.Retained}, e.Fate(table), "the template itself retains the table")

		e.Patch("DynamoDBTable", "orders", `metadata: {annotations: {cairn.dev/approve: `+missing.Status.Plan.ID+`}}`)
		assert.NotEqual(t, table.Status.Stack.ID, e.WaitReady("DynamoDBTable", "orders").Status.Stack.ID)
	})

	e.Run(t, "an object that is denied for ever takes no turn from the others", func(t *testing.T, e *harness.Env) {
		e.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack", Stack: "*-denied-*"}, Code: "AccessDenied", Message: "no"})
		e.Apply(harness.Queue("denied", ""))
		e.Wait("SQSQueue", "denied", "a long back-off", func(r *v1alpha1.Resource) bool {
			return r.Status.Failure != nil && r.Status.Failure.Attempts >= 4
		})
		var manifests strings.Builder
		for i := range 100 {
			manifests.WriteString(harness.Queue(fmt.Sprint("healthy-", i), ""))
		}
		e.Apply(manifests.String(), "--server-side")
		for i := range 100 {
			assert.Equal(t, []string{"CreateStack"}, e.WritesTo(e.WaitReady("SQSQueue", fmt.Sprint("healthy-", i))))
		}
		denied := e.WaitReason("SQSQueue", "denied", v1alpha1.ReasonAccessDenied)
		tries := e.Calls(func(call cfntest.Call) bool { return call.Write && call.Stack == denied.Status.Stack.Name })
		require.GreaterOrEqual(t, len(tries), 4)
		// The first wait is 15 seconds, less up to a quarter, at the harness's twentieth of real time.
		wait := 15 * time.Second * 3 / 4 / 20
		for i := 1; i < len(tries); i++ {
			assert.Greater(t, tries[i].Time.Sub(tries[i-1].Time), wait, "each retry waits twice as long as the last")
			wait = min(2*wait, time.Minute)
		}
	})
}

func TestAReconcileRequestEndsABackOff(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue", RealTime: true}})
	e.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Code: "AccessDenied", Message: "no"})
	e.Apply(harness.Queue("jobs", ""))
	first := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonAccessDenied).Status.Failure
	e.LookAgain("SQSQueue", "jobs")
	second := e.Wait("SQSQueue", "jobs", "a try with the new inputs", func(r *v1alpha1.Resource) bool {
		return r.Status.Failure != nil && r.Status.Failure.Inputs != first.Inputs
	})
	assert.EqualValues(t, 1, second.Status.Failure.Attempts, "the back-off starts over")
}

func TestAStandbyFinishesWhatAKilledLeaderBegan(t *testing.T) {
	e := harness.New(t, harness.Options{
		Operator: harness.OperatorOptions{Kinds: "DynamoDBTable", ClusterName: "failover", LeaderElect: true},
	})
	leader := e.Operator
	standby := e.StartOperator(leader.Options)
	holder := func() string {
		leases := &coordinationv1.LeaseList{}
		require.NoError(t, e.User.Client.List(t.Context(), leases, client.InNamespace(harness.SystemNamespace)))
		var holders []string
		for _, lease := range leases.Items {
			holders = append(holders, *lease.Spec.HolderIdentity)
		}
		return strings.Join(holders, ",")
	}
	table := e.CreateReady("DynamoDBTable", "orders", `properties: {`+harness.TableProperties+`}`)
	firstHolder := holder()
	require.NotContains(t, standby.Logs(), "acquired lease")

	// The leader dies after AWS has accepted its update, and before it hears so.
	release := e.Cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack"})
	e.Cloud.Sim.Hook(nil, func(call cfntest.Call) {
		if call.Action == "UpdateStack" && leader.Running() {
			leader.Kill()
		}
	})
	e.Patch("DynamoDBTable", "orders", `spec: {properties: {deletionProtectionEnabled: true}}`)
	e.Eventually("a new leader", func() bool { return !leader.Running() && holder() != firstHolder })
	e.Wait("DynamoDBTable", "orders", "the standby to see the update", func(r *v1alpha1.Resource) bool {
		return r.Status.Stack.Status == "UPDATE_IN_PROGRESS"
	})
	release()

	assert.Equal(t, table.Status.Outputs, e.WaitReady("DynamoDBTable", "orders").Status.Outputs)
	assert.Equal(t, []string{"CreateStack", "UpdateStack"}, e.WritesTo(table))
	assert.Equal(t, "UPDATE_COMPLETE", e.Stack(table).Status)
}

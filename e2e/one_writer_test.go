package e2e

import (
	"fmt"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func delayOf(e *harness.Env, queue *v1alpha1.Resource) string {
	return e.Property("AWS::SQS::Queue", queue.Status.Outputs["arn"], "DelaySeconds")
}

func TestAPausedLeaderSendsNothingWhenItWakes(t *testing.T) {
	const queues = 8
	// At this rate, the leader's updates wait in it for seconds after they have been saved.
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{
		Kinds: "SQSQueue", ClusterName: "paused", LeaderElect: true, Args: []string{"--aws-qps=4"},
	}})
	leader, options := e.Operator, e.Operator.Options
	options.Args = nil
	editAll := func(delay int) {
		for i := range queues {
			e.Patch("SQSQueue", fmt.Sprint("queue", i), fmt.Sprintf("spec: {properties: {delaySeconds: %d}}", delay))
		}
	}
	awaitAll := func() {
		for i := range queues {
			e.WaitReady("SQSQueue", fmt.Sprint("queue", i))
		}
	}
	for i := range queues {
		e.Create("SQSQueue", fmt.Sprint("queue", i), "")
	}
	awaitAll()

	// The leader is paused while AWS has a request of its in hand, so no other is just then leaving.
	var pauses atomic.Int32
	e.Cloud.Sim.Hook(func(call cfntest.Call) {
		if call.Action == "UpdateStack" && pauses.Add(1) == queues/2 {
			assert.NoError(t, leader.Pause(t.Context()))
		}
	}, nil)
	editAll(1)
	e.Eventually("the leader to be paused", func() bool { return pauses.Load() >= queues/2 })
	e.Operator = e.StartOperator(options)
	editAll(2)
	awaitAll()

	writes := e.Cloud.Sim.Writes()
	require.NoError(t, leader.Resume())
	status, err := leader.WaitExit(t.Context())
	require.NoError(t, err)
	assert.NotZero(t, status)
	assert.Equal(t, writes, e.Cloud.Sim.Writes())
	for i := range queues {
		assert.Equal(t, "2", delayOf(e, e.WaitReady("SQSQueue", fmt.Sprint("queue", i))))
	}
}

func TestTwoClustersWithOneNameNoticeEachOther(t *testing.T) {
	options := harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue"}}
	first := harness.New(t, options)
	options.Cloud, options.OwnCluster = first.Cloud, true
	second := harness.New(t, options)
	second = second.CreateNamespace(first.Namespace, second.Account)

	queue := first.CreateReady("SQSQueue", "jobs", "properties: {delaySeconds: 1}")
	second.CreateReady("SQSQueue", "jobs", "properties: {delaySeconds: 1}")
	require.Equal(t, []string{"CreateStack"}, first.WritesTo(queue), "a restore writes nothing")

	second.Patch("SQSQueue", "jobs", "spec: {properties: {delaySeconds: 2}}")
	second.WaitReady("SQSQueue", "jobs")
	second.WaitEvent("jobs", "TakenOver")

	// Each hears of the other when it next reads the stack.
	first.LookAgain("SQSQueue", "jobs")
	stopped := first.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonClusterConflict)
	second.LookAgain("SQSQueue", "jobs")
	second.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonClusterConflict)
	second.Remove("SQSQueue", "jobs")
	assert.Equal(t, "2", delayOf(first, queue), "neither the dispute nor the deletion touched the queue")

	token := regexp.MustCompile(v1alpha1.AnnotationTakeOver + `=(\w+)`).FindStringSubmatch(harness.Message(stopped))
	require.NotNil(t, token)
	first.Patch("SQSQueue", "jobs", fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationTakeOver, token[1]))
	assert.Equal(t, "1", delayOf(first, first.WaitReady("SQSQueue", "jobs")))
}

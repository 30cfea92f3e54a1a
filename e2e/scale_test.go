package e2e

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

const scaleSize = 30

func scaleName(i int) string { return fmt.Sprint("queue-", i) }

// scaleApply applies the queues numbered from first up to end.
func scaleApply(e *harness.Env, first, end, visibilityTimeout int) {
	var manifests strings.Builder
	for i := first; i < end; i++ {
		manifests.WriteString(harness.Queue(scaleName(i), fmt.Sprintf("properties: {visibilityTimeout: %d}", visibilityTimeout)))
	}
	e.Apply(manifests.String())
}

func scaleWait(e *harness.Env, first, end int, reason string) {
	for i := first; i < end; i++ {
		e.WaitReason("SQSQueue", scaleName(i), reason)
	}
}

// scaleWrites is the API server's own count of requests to change a resource, refused ones included.
func scaleWrites(t *testing.T, e *harness.Env, resource string) (writes float64) {
	t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(e.Kubectl("get", "--raw", "/metrics")))
	require.NoError(t, err)
	for _, verb := range []string{"POST", "PUT", "PATCH", "APPLY", "DELETE"} {
		writes += harness.Metrics(families).Sum("apiserver_request_total", "resource", resource, "verb", verb)
	}
	return writes
}

// scaleStackCalls counts the calls to CloudFormation that match.
func scaleStackCalls(e *harness.Env, matches func(cfntest.Call) bool) int {
	return len(e.Calls(func(call cfntest.Call) bool { return call.Service == "cloudformation" && matches(call) }))
}

func scaleAnyCall(cfntest.Call) bool { return true }

func TestManyQueuesCostFewCallsAndWrites(t *testing.T) {
	env := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic"}})
	sim := env.Cloud.Sim
	step := func(name string, check func(*testing.T, *harness.Env)) {
		sim.ResetCalls()
		if !t.Run(name, func(t *testing.T) { check(t, env.For(t)) }) {
			t.FailNow()
		}
	}

	step("create", func(t *testing.T, e *harness.Env) {
		queues, configMaps := scaleWrites(t, e, "sqsqueues"), scaleWrites(t, e, "configmaps")
		scaleApply(e, 0, scaleSize, 30)
		scaleWait(e, 0, scaleSize, v1alpha1.ReasonAvailable)
		assert.Equal(t, scaleSize, sim.Writes())
		assert.LessOrEqual(t, float64(scaleStackCalls(e, scaleAnyCall))/scaleSize, 2.2)

		configMaps = scaleWrites(t, e, "configmaps") - configMaps
		byOperator := scaleWrites(t, e, "sqsqueues") - queues - scaleSize
		assert.EqualValues(t, scaleSize, configMaps)
		assert.Positive(t, byOperator)
		assert.LessOrEqual(t, (byOperator+configMaps)/scaleSize, 5.0)
	})

	step("update", func(t *testing.T, e *harness.Env) {
		scaleApply(e, 0, scaleSize, 60)
		scaleWait(e, 0, scaleSize, v1alpha1.ReasonAvailable)
		assert.Equal(t, scaleSize, sim.Counts()["UpdateStack"])
		assert.Equal(t, scaleSize, sim.Writes())
		assert.LessOrEqual(t, float64(scaleStackCalls(e, scaleAnyCall))/scaleSize, 2.2)
	})

	step("stacks that end together are read together", func(t *testing.T, e *harness.Env) {
		release := sim.Hold(cfntest.Match{Action: "UpdateStack"})
		scaleApply(e, 0, scaleSize, 90)
		e.Eventually("every update to begin", func() bool { return sim.Writes() == scaleSize })
		release()
		sim.ResetCalls()
		scaleWait(e, 0, scaleSize, v1alpha1.ReasonAvailable)
		assert.Less(t, scaleStackCalls(e, scaleAnyCall), scaleSize/3)
	})

	step("restart", func(t *testing.T, e *harness.Env) {
		queues, configMaps := scaleWrites(t, e, "sqsqueues"), scaleWrites(t, e, "configmaps")
		e.Restart()
		// A namespace's objects are served in order, so every queue has had its turn by the time that this is Ready.
		e.Apply(`{apiVersion: sns.cairn.dev/v1alpha1, kind: SNSTopic, metadata: {name: last}}`)
		last := e.WaitReady("SNSTopic", "last").Status.Stack.Name
		assert.Equal(t, 1, sim.Writes(), "only the topic's")
		assert.LessOrEqual(t, scaleStackCalls(e, func(call cfntest.Call) bool { return call.Stack != last }), 3)
		assert.Equal(t, queues, scaleWrites(t, e, "sqsqueues"))
		assert.Equal(t, configMaps+1, scaleWrites(t, e, "configmaps"), "only the topic's")
	})

	step("listing denied", func(t *testing.T, e *harness.Env) {
		defer sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "DescribeStacks", Unnamed: true}, Code: "AccessDenied"})()
		e.Restart()
		scaleApply(e, scaleSize-1, scaleSize+1, 120)
		scaleWait(e, 0, scaleSize+1, v1alpha1.ReasonAvailable)
		e.Eventually("each stack to be read by name", func() bool {
			return !slices.ContainsFunc(sim.Stacks(), func(stack cfntest.Stack) bool {
				return scaleStackCalls(e, func(call cfntest.Call) bool { return call.Stack == stack.Name && !call.Write }) == 0
			})
		})
		assert.Positive(t, scaleStackCalls(e, func(call cfntest.Call) bool { return call.Error == "AccessDenied" }))
		assert.Equal(t, []int{1, 1, 2}, []int{sim.Counts()["CreateStack"], sim.Counts()["UpdateStack"], sim.Writes()})
	})
}

func TestOneNamespacesManyObjectsDoNotStarveAnothersOne(t *testing.T) {
	// The rate sets how many calls can be under way at once: five here.
	busy := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue", Args: []string{"--aws-qps=10"}}})
	quiet, sim := busy.NewNamespace(), busy.Cloud.Sim
	gate := make(chan struct{})
	open := sync.OnceFunc(func() { close(gate) })
	defer open()
	sim.Hook(func(call cfntest.Call) {
		if call.Action == "CreateStack" {
			<-gate
		}
	}, nil)
	scaleApply(busy, 0, scaleSize, 30)
	for i := range scaleSize {
		busy.WaitOperation("SQSQueue", scaleName(i))
	}
	scaleApply(quiet, 0, 1, 30)
	quiet.WaitOperation("SQSQueue", scaleName(0))
	open()

	stack := quiet.WaitReady("SQSQueue", scaleName(0)).Status.Stack.Name
	ahead := slices.IndexFunc(sim.Stacks(), func(s cfntest.Stack) bool { return s.Name == stack })
	assert.GreaterOrEqual(t, ahead, 0)
	assert.Less(t, ahead, scaleSize/2, "stacks made before the quiet namespace's")
}

func TestAtTheStackQuotaObjectsSayWhyAndGoOnWhenThereIsRoom(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue"}, Simulator: cfntest.Options{StackQuota: 2}})
	sim := e.Cloud.Sim
	sim.Inject(cfntest.Fault{Match: cfntest.Match{Action: "CreateStack"}, Code: "Throttling", Times: 1})
	scaleApply(e, 0, 2, 30)
	scaleWait(e, 0, 2, v1alpha1.ReasonAvailable)

	sim.ResetCalls()
	scaleApply(e, 2, 3, 30)
	message := harness.Message(e.WaitReason("SQSQueue", scaleName(2), v1alpha1.ReasonQuotaExceeded))
	for _, part := range []string{"quota of 2 stacks", "delete unused stacks", "raise", "Blueprint"} {
		assert.Contains(t, message, part)
	}
	assert.Zero(t, sim.Writes(), "a known quota is not tried")

	t.Run("metrics", func(t *testing.T) { scaleCheckMetrics(t, e.For(t)) })

	e.Delete("SQSQueue", scaleName(0))
	e.WaitReady("SQSQueue", scaleName(2))

	// Six wait and three places appear, so some may pass Cairn's own count and be refused by AWS.
	scaleApply(e, 3, 9, 30)
	scaleWait(e, 3, 9, v1alpha1.ReasonQuotaExceeded)
	sim.SetStackQuota(5)
	e.Eventually("the new room to be used", func() bool { return len(sim.Stacks()) == 5 })
	sim.SetStackQuota(8)
	scaleWait(e, 1, 9, v1alpha1.ReasonAvailable)
}

// scaleCheckMetrics expects two Ready queues that fill the quota, one that waits for it, and one throttled call.
func scaleCheckMetrics(t *testing.T, e *harness.Env) {
	var metrics harness.Metrics
	e.Eventually("the waiting queue to be counted", func() bool {
		var err error
		metrics, err = e.Operator.Metrics()
		require.NoError(t, err)
		return metrics.Sum("cairn_objects", "kind", "SQSQueue", "reason", v1alpha1.ReasonQuotaExceeded) == 1
	})
	place := []string{"account", cfntest.DefaultAccount, "region", harness.Region}
	assert.EqualValues(t, 2, metrics.Sum("cairn_objects", "kind", "SQSQueue", "reason", v1alpha1.ReasonAvailable))
	assert.EqualValues(t, 2, metrics.Sum("cairn_aws_calls_total", "service", "cloudformation", "action", "CreateStack", "result", "OK"))
	assert.EqualValues(t, 2, metrics.Sum("cairn_time_to_ready_seconds", "operation", "create"))
	assert.EqualValues(t, 2, metrics.Sum("cairn_stacks", place...))
	assert.EqualValues(t, 2, metrics.Sum("cairn_stack_quota", place...))
	assert.EqualValues(t, 1, metrics.Sum("cairn_aws_throttles_total", place...))
	assert.EqualValues(t, 1, metrics.Sum("cairn_account_ready", "name", e.Account))

	for _, file := range []string{"../config/monitoring/alerts.yaml", "../config/monitoring/dashboard.json", "../docs/performance.md"} {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		names := regexp.MustCompile(`cairn_[a-z_]+`).FindAllString(string(text), -1)
		assert.NotEmpty(t, names, file)
		for _, name := range names {
			assert.NotNil(t, metrics[strings.TrimSuffix(name, "_bucket")], "%s uses %s", file, name)
		}
	}

	for name, family := range metrics {
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				assert.NotContains(t, label.GetValue(), "queue-", "%s has a series for each object", name)
				// The test's Account has its namespace's name.
				if name != "cairn_account_ready" {
					assert.NotContains(t, label.GetValue(), e.Namespace, "%s has a series for each namespace", name)
				}
			}
		}
	}
}

// Once text/template can run, the linker must keep every exported method, which adds a third to the binary.
func TestBinaryLetsTheLinkerDropUnusedMethods(t *testing.T) {
	path, err := harness.Binary()
	require.NoError(t, err)
	binary, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(binary, []byte("s3.(*Client).PutObject")))
	assert.False(t, bytes.Contains(binary, []byte("s3.(*Client).PutBucketCors")),
		"go build -ldflags=-dumpdep ./cmd/cairn 2>&1 | grep ReflectMethod shows the cause")
}

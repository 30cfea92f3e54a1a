package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// Each scenario has an AWS account of its own, so that its trouble reaches no other.
func TestTroubleWithAWSIsNamedAndPasses(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})
	accounts := 0
	run := func(name string, fault cfntest.Fault, scenario func(*testing.T, *harness.Env, cfntest.Fault)) {
		accounts++
		fault.Account = fmt.Sprintf("%012d", accounts)
		spec := "assumeRoleARN: arn:aws:iam::" + fault.Account + ":role/cairn"
		e.RunTeam(t, name, spec, func(t *testing.T, e *harness.Env) { scenario(t, e, fault) })
	}

	for trouble, fault := range map[string]cfntest.Fault{"hangs": {Hang: true}, "is down": {Code: "ServiceUnavailable"}} {
		run("AWS "+trouble+" before the first read", fault, outageBeforeFirstRead)
		run("AWS "+trouble+" when it is asked to write", fault, outageOnWrites)
		run("AWS "+trouble+" during an operation", fault, outageDuringOperation)
	}
	run("AWS is down when a drift check starts", cfntest.Fault{Code: "ServiceUnavailable"}, outageInDriftCheck("DetectStackDrift"))
	run("AWS is down when a drift check ends", cfntest.Fault{Code: "ServiceUnavailable"}, outageInDriftCheck("DescribeStackDrift*"))
	for word, code := range map[string]string{"expired": "ExpiredToken", "invalid": "InvalidClientTokenId"} {
		run("the credentials are "+word, cfntest.Fault{Code: code, Message: "The security token included in the request is " + word},
			outageOfCredentials(word))
	}
}

func outageBeforeFirstRead(t *testing.T, e *harness.Env, fault cfntest.Fault) {
	mend := e.Inject(fault)
	e.Create("SQSQueue", "jobs", "")
	waiting := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonWaitingForAWS)
	assert.True(t, meta.IsStatusConditionTrue(waiting.Status.Conditions, v1alpha1.ConditionReconciling), "it must not fail a Helm release")
	mend()
	e.WaitReady("SQSQueue", "jobs")
}

func outageOnWrites(t *testing.T, e *harness.Env, fault cfntest.Fault) {
	e.CreateReady("SQSQueue", "edited", "")
	e.CreateReady("SQSQueue", "deleted", "")
	fault.Action = "CreateStack|UpdateStack|DeleteStack"
	mend := e.Inject(fault)
	e.Create("SQSQueue", "new", "")
	e.Patch("SQSQueue", "edited", "spec: {properties: {delaySeconds: 1}}")
	e.Delete("SQSQueue", "deleted")
	for _, name := range []string{"new", "edited", "deleted"} {
		e.WaitReason("SQSQueue", name, v1alpha1.ReasonWaitingForAWS)
	}
	mend()
	e.WaitReady("SQSQueue", "new")
	assert.Equal(t, "1", fmt.Sprint(e.Live("SQSQueue", "edited").Properties["DelaySeconds"]))
	e.WaitGone("SQSQueue", "deleted")
	assert.Len(t, e.Stacks(), 2)
}

func outageDuringOperation(t *testing.T, e *harness.Env, fault cfntest.Fault) {
	e.CreateReady("SQSQueue", "settled", "")
	release := e.Hold("SQSQueue", "busy")
	e.Create("SQSQueue", "busy", "")
	e.Wait("SQSQueue", "busy", "seen in progress", func(r *v1alpha1.Resource) bool {
		return r.Status.Stack != nil && r.Status.Stack.Status == "CREATE_IN_PROGRESS"
	})
	versions := e.WatchVersions("SQSQueue")
	mend := e.Inject(fault)
	// This has the settled queue try a read of its own.
	e.Patch("SQSQueue", "settled", "metadata: {annotations: {cairn.dev/reconcile-at: outage}}")
	e.WaitReason("SQSQueue", "busy", v1alpha1.ReasonWaitingForAWS)

	mend()
	release()
	e.WaitReady("SQSQueue", "busy")
	e.Wait("SQSQueue", "settled", "read at last", func(r *v1alpha1.Resource) bool { return r.Status.LastHandledReconcileAt == "outage" })
	assert.Equal(t, []string{"CreateStack"}, e.Writes("SQSQueue", "busy"))
	for _, version := range versions() {
		if version.Name == "settled" {
			assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(&version), harness.Message(&version))
		}
	}
}

func outageInDriftCheck(action string) func(*testing.T, *harness.Env, cfntest.Fault) {
	return func(t *testing.T, e *harness.Env, fault cfntest.Fault) {
		queue := e.CreateReady("SQSQueue", "jobs", "properties: {visibilityTimeout: 60}")
		require.NoError(t, e.Cloud.Sim.EditResource("AWS::SQS::Queue", queue.Status.Outputs["id"], map[string]any{"VisibilityTimeout": 5}))
		// The outage outlasts the tries that one call makes.
		fault.Action, fault.Times = action, 4
		e.Inject(fault)
		e.LookAgain("SQSQueue", "jobs")
		drifted := e.WaitDrifted("SQSQueue", "jobs", metav1.ConditionTrue, "visibilityTimeout")
		assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(drifted))
		refused := e.Calls(func(call cfntest.Call) bool { return call.Account == fault.Account && call.Error == fault.Code })
		assert.Len(t, refused, fault.Times)
	}
}

func outageOfCredentials(word string) func(*testing.T, *harness.Env, cfntest.Fault) {
	return func(t *testing.T, e *harness.Env, fault cfntest.Fault) {
		e.CreateReady("SQSQueue", "jobs", "")
		// The first fault meets the write, and the second the read before it.
		for i, action := range []string{"UpdateStack", ""} {
			fault.Action = action
			mend := e.Inject(fault)
			e.Patch("SQSQueue", "jobs", fmt.Sprintf("{metadata: {annotations: {cairn.dev/reconcile-at: try-%d}}, "+
				"spec: {properties: {delaySeconds: %[1]d}}}", i+1))
			message := harness.Message(e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonAccessDenied))
			assert.Contains(t, message, "credentials")
			assert.Contains(t, message, word)
			assert.NotContains(t, message, "permission")
			mend()
			assert.Equal(t, fmt.Sprint(i+1), fmt.Sprint(e.Live("SQSQueue", "jobs").Properties["DelaySeconds"]))
		}
	}
}

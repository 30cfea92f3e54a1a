package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// argoCD asks Argo CD's command line for the health of live objects.
type argoCD struct {
	t        *testing.T
	e        *harness.Env
	settings string
}

// newArgoCD patches an argocd-cm as the manual says to.
func newArgoCD(t *testing.T, e *harness.Env) argoCD {
	e.Apply(harness.Data("ConfigMap", "argocd-cm", "timeout.reconciliation: 180s"))
	patched := e.Kubectl("patch", "configmap", "argocd-cm", "--patch-file=../config/argocd/argocd-cm.yaml", "--output=yaml")
	require.Contains(t, patched, "timeout.reconciliation")
	return argoCD{t, e, fileHolding(t, patched)}
}

func (a argoCD) health(object string) string {
	a.t.Helper()
	out, err := a.e.User.Tool(a.t.Context(), "", "argocd",
		"admin", "settings", "resource-overrides", "health", fileHolding(a.t, object), "--argocd-cm-path="+a.settings)
	require.NoError(a.t, err)
	return out
}

// sees waits until an object gives a reason, and checks the health and the message of that very version.
func (a argoCD) sees(kind, name, reason, health string) {
	a.t.Helper()
	object := a.e.WaitReason(kind, name, reason)
	assert.Equal(a.t, fmt.Sprintf("STATUS: %s\nMESSAGE: %s: %s\n", health, reason, harness.Message(object)),
		a.health(harness.JSON(a.t, object)), kind)
}

// seesProgress checks an object as the API server stores it, before the operator hears of it.
func (a argoCD) seesProgress(manifest string) {
	a.t.Helper()
	unseen := a.e.Kubectl("apply", "--filename="+fileHolding(a.t, manifest), "--dry-run=server", "--output=yaml")
	assert.Equal(a.t, "STATUS: Progressing\nMESSAGE: Waiting for Cairn to see this generation\n", a.health(unseen))
}

func argoObjects(t *testing.T, e *harness.Env) {
	argo := newArgoCD(t, e)
	queue := func(delay string) string { return harness.Queue("jobs", "properties: {delaySeconds: "+delay+"}") }

	argo.seesProgress(queue("1"))
	release := e.Hold("SQSQueue", "jobs")
	e.Apply(queue("1"))
	argo.sees("SQSQueue", "jobs", v1alpha1.ReasonCreating, "Progressing")
	release()
	argo.sees("SQSQueue", "jobs", v1alpha1.ReasonAvailable, "Healthy")
	argo.seesProgress(queue("2"))

	mend := e.Fail("SQSQueue", "jobs", cfntest.OnUpdate, "that delay will not do")
	e.Apply(queue("2"))
	argo.sees("SQSQueue", "jobs", v1alpha1.ReasonUpdateFailed, "Degraded")
	argo.seesProgress(queue("3"))
	mend()

	e.Apply(harness.Queue("jobs", "properties: {queueName: renamed}"))
	argo.sees("SQSQueue", "jobs", v1alpha1.ReasonAwaitingApproval, "Suspended")
	e.Apply(harness.Queue("jobs", "suspend: true"))
	argo.sees("SQSQueue", "jobs", v1alpha1.ReasonSuspended, "Suspended")

	e.Apply(queue("1"))
	e.WaitReady("SQSQueue", "jobs")

	// Argo CD runs no script for an object that is being deleted.
	e.Fail("SQSQueue", "jobs", cfntest.OnDelete, "that queue must stay")
	e.Delete("SQSQueue", "jobs")
	stuck := e.WaitReason("SQSQueue", "jobs", v1alpha1.ReasonDeleteFailed)
	assert.Equal(t, "STATUS: Progressing\nMESSAGE: Pending deletion\n", argo.health(harness.JSON(t, stuck)))
}

func argoClusterKinds(t *testing.T, e *harness.Env) {
	argo := newArgoCD(t, e)
	argo.sees("Account", e.Account, v1alpha1.ReasonAvailable, "Healthy")
	const role = "arn:aws:iam::222222222222:role/argo"
	e.Cloud.Sim.SetRole(role, cfntest.Role{ExternalID: "right"})
	refused := e.NewTeam("assumeRoleARN: " + role + "\nexternalID: wrong")
	argo.sees("Account", refused.Account, v1alpha1.ReasonAccessDenied, "Degraded")

	e.ServeBlueprint("Watched", harness.QueueTemplate("", "DelaySeconds: 1"), "")
	e.Create("Watched", "jobs", "")
	argo.sees("Watched", "jobs", v1alpha1.ReasonAvailable, "Healthy")
	argo.sees("Blueprint", "watched", v1alpha1.ReasonAvailable, "Healthy")
	release := e.Hold("Watched", "jobs")
	e.Fail("Watched", "jobs", cfntest.OnUpdate, "that delay will not do")
	e.Patch("Blueprint", "watched", "spec: {rollout: {paused: true}}")
	e.EditBlueprint("watched", harness.QueueTemplate("", "DelaySeconds: 2"))
	argo.sees("Blueprint", "watched", v1alpha1.ReasonRolloutPaused, "Suspended")
	e.Patch("Blueprint", "watched", "spec: {rollout: null}")
	argo.sees("Blueprint", "watched", v1alpha1.ReasonRollingOut, "Progressing")
	release()
	argo.sees("Blueprint", "watched", v1alpha1.ReasonRolloutFailed, "Degraded")
	e.Patch("Blueprint", "watched", "spec: {rollout: {paused: true}}")
	argo.sees("Blueprint", "watched", v1alpha1.ReasonRolloutPaused, "Suspended")
	argo.sees("Watched", "jobs", v1alpha1.ReasonAvailable, "Healthy")

	stack := e.CreateReady("S3Bucket", "receipts", "").Status.Stack.Name
	e.Remove("S3Bucket", "receipts")
	e.Eventually("a Leftover", func() bool { return len(previewLeftovers(e)) > 0 })
	leftover := e.Kubectl("get", "leftovers", "--selector="+v1alpha1.TagNamespace+"="+e.Namespace, "--output=jsonpath={.items[0]}")
	assert.Equal(t, "STATUS: Healthy\nMESSAGE: StackRetained: "+stack+"\n", argo.health(leftover))
}

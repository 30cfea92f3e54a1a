package e2e

import (
	"debug/buildinfo"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestClients(t *testing.T) {
	e := harness.New(t, harness.Options{NoAccount: true, Operator: harness.OperatorOptions{Kinds: shopKinds, NoPeriodicChecks: true}})

	e.Run(t, "Flux takes nothing for Ready that the operator has not seen", fluxAwaitsTheOperator)
	e.RunTeam(t, "Flux waits for a first apply and an edit, and then sees no drift", harness.IAMAccount, fluxWaits)
	e.RunTeam(t, "Flux fails at once on a stall, and a commit approves a plan", "", fluxStalls)
	e.RunTeam(t, "Flux prunes by policy, and a rename keeps its stack", "", fluxPrunes)
	e.RunTeam(t, "Flux with force deletes an object whose edit is invalid", "", fluxForces)
	e.RunTeam(t, "Flux needs a Blueprint before its instances, and waits for its rollout", "", fluxBlueprints)

	e.RunTeam(t, "Argo CD follows an object through each state", "", argoObjects)
	e.RunTeam(t, "Argo CD follows Accounts, Blueprints and Leftovers", "", argoClusterKinds)

	e.RunTeam(t, "Helm 3 takes the shop through its life with cairn status", harness.IAMAccount, helm3Shop)

	e.RunTeam(t, "the workflow plans pull requests", "", pullRequests)
	e.RunTeam(t, "the Go example waits for outputs, and fails on a stall", "", goExample)
}

// outlasts runs a client's wait while an object's operation is held in AWS, and checks that it ends only after the operation.
func outlasts(t *testing.T, e *harness.Env, kind, name string, release func(), wait func() error) {
	t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- wait() }()
	e.Wait(kind, name, "in an operation", func(r *v1alpha1.Resource) bool { return r.Status.Operation != nil || len(ended) > 0 })
	if len(ended) > 0 {
		require.FailNow(t, "the wait ended before the operation", "its error: %v", <-ended)
	}
	release()
	require.NoError(t, <-ended)
	require.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.Get(kind, name)))
}

func goExample(t *testing.T, e *harness.Env) {
	program, err := harness.Build("./config/examples/go-queue")
	require.NoError(t, err)
	dev := e.AsTenant(harness.RoleEdit)
	var printed string
	run := func() (err error) {
		printed, err = harness.Output(dev.User.Command(t.Context(), program, "--namespace="+e.Namespace))
		return err
	}

	outlasts(t, e, "SQSQueue", "emails", e.Hold("SQSQueue", "emails"), run)
	outputs := e.Get("SQSQueue", "emails").Status.Outputs
	assert.Equal(t, outputs["queueUrl"]+"\n", printed)
	assert.Equal(t, "60", e.Property("AWS::SQS::Queue", outputs["arn"], "VisibilityTimeout"))

	e.Fail("SQSQueue", "emails", cfntest.OnUpdate, "that delay will not do")
	e.Patch("SQSQueue", "emails", "spec: {properties: {delaySeconds: 5}}")
	require.ErrorContains(t, run(), "that delay will not do")
	assert.Empty(t, printed)
}

func TestTheBinaryHoldsNoneOfTheClients(t *testing.T) {
	binary, err := harness.Binary()
	require.NoError(t, err)
	info, err := buildinfo.ReadFile(binary)
	require.NoError(t, err)
	require.NotEmpty(t, info.Deps)
	for _, module := range info.Deps {
		assert.NotRegexp(t, `fluxcd|argoproj|helm\.sh|kubeconform|kustomize|cli-utils`, module.Path)
	}
}

func TestKubernetesModulesAreOfOneRelease(t *testing.T) {
	releases := docsMatches(`(?m)^\tk8s\.io/\S+ (v0\.[1-9]\S+)`, docsSource(t, "../go.mod")+docsSource(t, "cmd/*/go.mod"))
	assert.Len(t, slices.Compact(releases), 1)
}

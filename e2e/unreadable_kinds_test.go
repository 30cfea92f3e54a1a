package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func TestAKindThatCannotBeListedHoldsUpOnlyDeletions(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		t.Run(http.StatusText(code), func(t *testing.T) { checkUnlistedTopics(t, code) })
	}
}

func checkUnlistedTopics(t *testing.T, code int) {
	e := harness.New(t, harness.Options{Proxy: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue,SNSTopic", NoPeriodicChecks: true}})
	used, unused := e.CreateReady("SQSQueue", "used", ""), e.CreateReady("SQSQueue", "unused", "")
	kept := e.CreateReady("SQSQueue", "kept", "deletionPolicy: Retain")
	e.CreateReady("SQSQueue", "edited", "")
	e.CreateReady("SNSTopic", "news", "dependsOn: [{kind: SQSQueue, name: used}]")
	e.Delete("SQSQueue", "used")
	e.WaitReason("SQSQueue", "used", v1alpha1.ReasonInUse)
	topicsOnly := e.NewTeam("")
	topicsOnly.CreateReady("SNSTopic", "alerts", "")

	require.NoError(t, e.Operator.Stop())
	blind := e.RefuseRequests(harness.Requests{Resource: "snstopics"}, code, "no topics today")
	e.Restart()

	e.CreateReady("SQSQueue", "new", "")
	e.Patch("SQSQueue", "edited", "spec: {properties: {delaySeconds: 1}}")
	e.WaitReady("SQSQueue", "edited")
	e.ServeBlueprint("Chute", harness.QueueTemplate("", ""), "")
	e.CreateReady("Chute", "laundry", "")
	e.Remove("SQSQueue", "kept")
	assert.True(t, e.HasStack(kept))
	require.Equal(t, []string{"CreateStack"}, e.WritesTo(used), "a topic still depends on this queue")

	e.Delete("SQSQueue", "unused")
	e.Delete("Account", topicsOnly.Account)
	e.WaitReason("SQSQueue", "unused", v1alpha1.ReasonInUse, "SNSTopic")
	e.WaitReason("Account", topicsOnly.Account, v1alpha1.ReasonInUse, "SNSTopic")
	assert.Equal(t, []string{"CreateStack"}, e.WritesTo(unused))

	blind.Lift()
	e.WaitGone("SQSQueue", "unused")
	assert.False(t, e.HasStack(unused))
	e.WaitReason("SQSQueue", "used", v1alpha1.ReasonInUse, "SNSTopic/news")
	e.WaitReason("Account", topicsOnly.Account, v1alpha1.ReasonInUse, "SNSTopic/alerts")
	assert.Equal(t, []string{"CreateStack"}, e.WritesTo(used))
	e.Remove("SNSTopic", "news")
	e.WaitGone("SQSQueue", "used")
}

// This is an upgrade that brings a new default kind to an installation whose roles are still the old ones.
func TestANewKindThatMayNotBeReadHoldsUpNothing(t *testing.T) {
	const definition = "athenanamedqueries.athena.cairn.dev"
	e := harness.New(t, harness.Options{Proxy: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})
	queue := e.CreateReady("SQSQueue", "jobs", "")
	require.NotContains(t, e.Kubectl("get", "crd", "--output=name"), definition)
	defer e.Kubectl("delete", "crd", definition)

	refusal := e.RefuseRequests(harness.Requests{Resource: "athenanamedqueries"}, http.StatusForbidden, "the role does not name this group")
	e.Operator.Options.Kinds = "SQSQueue,AthenaNamedQuery"
	e.Restart()
	e.Eventually("the operator to be refused", func() bool { return refusal.Matched() > 0 })
	e.Remove("SQSQueue", "jobs")
	assert.False(t, e.HasStack(queue))
	e.Remove("Account", e.Account)
}

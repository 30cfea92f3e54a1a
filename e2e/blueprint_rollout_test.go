package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

func blueprintRollsOut(t *testing.T, e *harness.Env) {
	const instances = 6
	e.ServeBlueprint("Fleet", harness.QueueTemplate("", "DelaySeconds: 1"), "maxConcurrentUpdates: 2")
	for i := range instances {
		e.Create("Fleet", fmt.Sprint("q", i), "")
	}
	e.WaitMessage("Blueprint", "fleet", "serving the kind Fleet: 6 of 6")

	hold := func(names string) func() {
		return e.Cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack", Stack: "*" + e.Namespace + "-" + names + "-*"})
	}
	releaseFirst, releaseThird, releaseFourth := hold("q[01]"), hold("q2"), hold("q3")
	mend := e.Inject(cfntest.Fault{
		Match: cfntest.Match{Stack: "*" + e.Namespace + "-q2-*"}, Fail: cfntest.OnUpdate, Message: "Two seconds is too long",
	})
	e.EditBlueprint("fleet", harness.QueueTemplate("", "DelaySeconds: 2"))
	e.Eventually("two updates", func() bool { return len(e.UpdatedStacks()) >= 2 })
	assert.Contains(t, harness.Message(e.WaitReason("Blueprint", "fleet", v1alpha1.ReasonRollingOut)), "0 of 6")
	e.LookAgain("Fleet", "q5")
	assert.Len(t, e.UpdatedStacks(), 2)

	releaseFirst()
	e.Eventually("two more updates", func() bool { return len(e.UpdatedStacks()) >= 4 })
	releaseThird()
	assert.Regexp(t, "/q2: .*Two seconds is too long", harness.Message(e.WaitReason("Blueprint", "fleet", v1alpha1.ReasonRolloutFailed)))
	releaseFourth()
	e.WaitMessage("Blueprint", "fleet", "3 of 6")

	// While the failed update is tried again, the rollout stays stopped.
	releaseThird = hold("q2")
	e.WaitOperation("Fleet", "q2")
	e.Patch("Blueprint", "fleet", "spec: {maxConcurrentUpdates: 3}")
	assert.Equal(t, v1alpha1.ReasonRolloutFailed, harness.Reason(e.WaitMessage("Blueprint", "fleet", "of 6")))
	assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(e.LookAgain("Fleet", "q4")))
	assert.Len(t, e.UpdatedStacks(), 4)
	status := e.Blueprint("fleet").Status
	assert.Equal(t, []int32{3, instances}, []int32{status.Updated, status.Instances})
	releaseThird()

	e.EditBlueprint("fleet", harness.QueueTemplate("", "DelaySeconds: 3"))
	e.WaitMessage("Blueprint", "fleet", "of 6")
	mend()
	e.WaitMessage("Blueprint", "fleet", "serving the kind Fleet: 6 of 6")
	for i := range instances {
		assert.Equal(t, "3", queueProperty(e, "Fleet", fmt.Sprint("q", i), "DelaySeconds"))
	}
	assert.Len(t, e.Blueprint("fleet").Status.Revisions, 1, "revisions that nothing follows are dropped")
}

func blueprintRollsPastBlocked(t *testing.T, e *harness.Env) {
	e.ServeBlueprint("Convoy", harness.QueueTemplate("", "DelaySeconds: 1"), "maxConcurrentUpdates: 1")
	other := e.NewTeam("")
	// Instances take turns in order of name.
	e.Create("Convoy", "a-locked-out", "account: "+other.Account)
	e.Create("Convoy", "b-suspended", "")
	e.Create("Convoy", "c-healthy", "")
	e.WaitMessage("Blueprint", "convoy", "serving the kind Convoy: 3 of 3")
	other.PatchAccount("spec: {namespaceSelector: {matchLabels: {welcome: here}}}")
	e.Patch("Convoy", "b-suspended", "spec: {suspend: true}")
	e.WaitReason("Convoy", "a-locked-out", v1alpha1.ReasonNotAllowed)
	e.WaitReason("Convoy", "b-suspended", v1alpha1.ReasonSuspended)

	e.EditBlueprint("convoy", harness.QueueTemplate("", "DelaySeconds: 2"))
	assert.Regexp(t, "a-locked-out.*b-suspended", harness.Message(e.WaitMessage("Blueprint", "convoy", "1 of 3")))
	assert.Len(t, e.UpdatedStacks(), 1)

	other.PatchAccount("spec: {namespaceSelector: {matchLabels: null}}")
	e.Patch("Convoy", "b-suspended", "spec: {suspend: false}")
	e.WaitMessage("Blueprint", "convoy", "serving the kind Convoy: 3 of 3")
}

func TestRolloutKeepsItsLimitWhenRevisionsAreLost(t *testing.T) {
	e := harness.New(t, harness.Options{Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true}})
	const instances, limit = 6, 2
	limited := fmt.Sprint("maxConcurrentUpdates: ", limit)
	edited := fmt.Sprintf("template: %q, %s", harness.QueueTemplate("", "DelaySeconds: 2"), limited)
	check := func(t *testing.T, e *harness.Env, kind string, loseAndEdit func()) {
		e.ServeBlueprint(kind, harness.QueueTemplate("", "DelaySeconds: 1"), limited)
		for i := range instances {
			e.Create(kind, fmt.Sprint("q", i), "")
		}
		e.WaitReason("Blueprint", strings.ToLower(kind), v1alpha1.ReasonAvailable, "6 of 6")
		release := e.Cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack"})
		defer release()

		loseAndEdit()
		e.Eventually("the first updates", func() bool { return len(e.UpdatedStacks()) >= limit })
		for i := range instances {
			e.LookAgain(kind, fmt.Sprint("q", i))
		}
		assert.Len(t, e.UpdatedStacks(), limit)

		release()
		e.WaitReason("Blueprint", strings.ToLower(kind), v1alpha1.ReasonAvailable, "6 of 6")
		for i := range instances {
			assert.Equal(t, "2", queueProperty(e, kind, fmt.Sprint("q", i), "DelaySeconds"))
		}
	}

	e.Run(t, "the Blueprint is removed by force and applied with an edit", func(t *testing.T, e *harness.Env) {
		check(t, e, "Herd", func() {
			e.RemoveByForce("Blueprint", "herd")
			e.Create("Blueprint", "herd", "kind: Herd, "+edited)
		})
	})
	e.Run(t, "the Blueprint is restored with an edit and no status", func(t *testing.T, e *harness.Env) {
		check(t, e, "Flock", func() {
			require.NoError(t, e.Operator.Stop())
			e.RemoveByForce("Blueprint", "flock")
			e.Apply(harness.WithFinalizer(harness.Manifest("Blueprint", "flock", "kind: Flock, "+edited)))
			e.Restart()
		})
	})
}

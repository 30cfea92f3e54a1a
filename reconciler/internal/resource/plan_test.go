package resource

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/stored"
)

func TestAReplacementWaitsForTheApprovalOfItsOwnPlan(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.renaming().until(v1alpha1.ReasonAwaitingApproval)
		change := s.status().Plan.Changes[0]
		require.Equal(b, v1alpha1.ActionReplace, change.Action)
		require.Equal(b, s.status().Outputs["id"], change.ID)
		s.requireSteady(5 * time.Minute)

		s.approve()
		s.edit("properties: {queueName: third}")
		s.until(v1alpha1.ReasonAwaitingApproval)
		require.Zero(b, b.calls("UpdateStack"))

		s.approve()
		s.untilReady()
		require.Contains(b, s.status().Outputs["id"], "third")
		require.Nil(b, s.status().Plan)
	})
}

func TestAPlanOutlivesOnlyWhatSaysNothingAboutIt(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.renaming().until(v1alpha1.ReasonAwaitingApproval)
		plan := s.status().Plan
		b.Accounts[v1alpha1.DefaultAccount].Problem = "it is connecting"
		s.until(v1alpha1.ReasonWaitingForAccount)
		require.Equal(b, plan, s.status().Plan)

		b.Accounts[v1alpha1.DefaultAccount].Problem = ""
		s.edit("{suspend: true, properties: {queueName: third}}")
		s.until(v1alpha1.ReasonSuspended)
		require.Nil(b, s.status().Plan)
	})
}

func TestAReplacementThatNoPreviewShowedBecomesAPlan(t *testing.T) {
	onBench(t, func(b *bench) {
		b.sim.DeclareReplacement(queueType, "VisibilityTimeout", false)
		s := b.queue("{}").untilReady()
		first := s.status().Outputs["id"]
		s.edit(slowQueue)
		s.until(v1alpha1.ReasonAwaitingApproval)
		require.Equal(b, first, s.stack().Resources[stored.MainResource])
		require.Nil(b, s.status().Failure)

		s.approve()
		s.untilReady()
		require.NotEqual(b, first, s.status().Outputs["id"])
	})
}

func TestAVanishedStackThatHeldDataIsMadeAgainOnlyWithApproval(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.apply("S3Bucket", "files", "{}").untilReady()
		require.NoError(b, b.sim.DeleteStack(s.status().Stack.ID))
		s.until(v1alpha1.ReasonStackMissing)
		s.requireSteady(5 * time.Minute)
		require.Equal(b, 1, b.sim.Writes())
		s.approve()
		s.untilReady()
	})
}

func TestMergeChangeSet(t *testing.T) {
	for name, c := range map[string]struct {
		found cfn.Change
		want  []v1alpha1.ChangeAction
	}{
		"added":                {cfn.Change{Action: "Add"}, []v1alpha1.ChangeAction{v1alpha1.ActionAdd}},
		"removed":              {cfn.Change{Action: "Remove"}, []v1alpha1.ChangeAction{v1alpha1.ActionRemove}},
		"replaced":             {cfn.Change{Action: "Modify", Replacement: "True"}, []v1alpha1.ChangeAction{v1alpha1.ActionReplace}},
		"perhaps replaced":     {cfn.Change{Action: "Modify", Replacement: "Conditional"}, []v1alpha1.ChangeAction{v1alpha1.ActionMayReplace}},
		"not known yet":        {cfn.Change{Action: "Dynamic"}, []v1alpha1.ChangeAction{v1alpha1.ActionMayReplace}},
		"only the fingerprint": {cfn.Change{Action: "Modify", Replacement: "False"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b *bench) {
				deployment := b.queue("{}").onWorker().deployment
				comparison, err := deployment.Compare(deployment.AsDeployed())
				require.NoError(b, err)
				c.found.LogicalID = stored.MainResource
				mergeChangeSet(comparison, &cfn.ChangeSet{Changes: []cfn.Change{c.found}})
				var actions []v1alpha1.ChangeAction
				for _, change := range comparison.Changes {
					actions = append(actions, change.Action)
				}
				require.Equal(b, c.want, actions)
			})
		})
	}
}

func TestALargePlanIsBoundedAndSaysSo(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("approval: Always").untilReady()
		s.edit("{approval: Always, properties: {visibilityTimeout: 90, redrivePolicy: {a: [" + strings.Repeat("x,", 3000) + "y]}}}")
		s.until(v1alpha1.ReasonAwaitingApproval)
		encoded, err := json.Marshal(s.status().Plan)
		require.NoError(b, err)
		require.Less(b, len(encoded), diff.MaxStored+1000)
		require.Contains(b, s.status().Plan.Changes[0].Properties, v1alpha1.PropertyChange{Name: "visibilityTimeout", After: "90"})
		require.Contains(b, s.ready().Message, "cairn approve --full")
	})
}

func TestARevertsPlanKeepsItsIDIfOnlyItsValuesAreWordedDifferently(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.queue("{approval: Always, drift: Revert, " + slowQueue + "}").untilReady()
		s.editOutsideCairn()
		s.checkForDrift()
		plan := s.status().Plan
		require.Equal(b, "90", plan.Changes[0].Properties[0].After)

		// The first release listed only the names.
		p := s.onWorker().pass
		listed := plan.DeepCopy().Changes
		p.status.Plan.ID = "plan-recorded"
		p.status.Plan.Changes[0].Properties[0] = v1alpha1.PropertyChange{Name: "visibilityTimeout"}
		offer(p, v1alpha1.PlanRevertDrift, listed)
		require.Equal(b, "plan-recorded", p.status.Plan.ID)

		listed[0].Properties[0].Name = "delaySeconds"
		offer(p, v1alpha1.PlanRevertDrift, listed)
		require.NotEqual(b, "plan-recorded", p.status.Plan.ID)
	})
}

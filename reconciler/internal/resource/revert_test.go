package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
)

func (b *bench) revertingQueue() *subject {
	return b.queue("{drift: Revert, " + slowQueue + "}").untilReady()
}

func TestDriftIsRevertedAndCheckedAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.revertingQueue()
		s.editOutsideCairn()
		s.checkForDrift()
		s.runFor(time.Minute)
		require.EqualValues(b, "90", b.sim.Resources(queueType)[0].Properties["VisibilityTimeout"])
		require.Equal(b, v1alpha1.ReasonInSync, s.drifted().Reason)
		require.True(b, s.is(v1alpha1.ConditionReady))
		require.Equal(b, 1, b.calls("ExecuteChangeSet"))
	})
}

func TestARevertThatFailsIsNotRepeatedUntilTheNextCheck(t *testing.T) {
	each(t, map[string]func(*bench){
		"the preview is refused":   func(b *bench) { b.refuse("CreateChangeSet", "ValidationError") },
		"the operation is refused": func(b *bench) { b.refuse("ExecuteChangeSet", "ValidationError") },
		"the operation fails":      func(b *bench) { b.breakResources(cfntest.OnUpdate, "not now") },
	}, func(b *bench, sabotage func(*bench)) {
		s := b.revertingQueue()
		sabotage(b)
		s.editOutsideCairn()
		s.checkForDrift()
		s.runFor(10 * time.Minute)
		require.Equal(b, 1, b.calls("CreateChangeSet"))
		require.Contains(b, s.drifted().Message, "The revert failed")
		require.Len(b, s.told(eventRevertFailed), 1)
		require.True(b, s.is(v1alpha1.ConditionReady), "the stack still runs the spec")
		require.Empty(b, s.stack().ChangeSets)

		s.checkForDrift()
		require.Equal(b, 2, b.calls("CreateChangeSet"))
	})
}

func TestARevertThatWouldRemakeADataStoreWaitsForApproval(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.apply("S3Bucket", "files", "drift: Revert").untilReady()
		require.NoError(b, b.sim.DeleteResource("AWS::S3::Bucket", s.status().Outputs["id"]))
		s.checkForDrift()
		require.Equal(b, v1alpha1.ReasonAwaitingApproval, s.ready().Reason)
		s.requireSteady(5 * time.Minute)
		require.Zero(b, b.calls("ExecuteChangeSet"))

		s.approve()
		s.untilReady()
		require.Len(b, b.sim.Resources("AWS::S3::Bucket"), 1)
	})
}

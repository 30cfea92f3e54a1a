package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// adoptUnread adopts an encrypted database with a spec that leaves the encryption out. mend gives the operator its read.
func (b *bench) adoptUnread() (s *subject, mend func()) {
	b.oldDatabase()
	mend = b.refuse(readAction, "AccessDeniedException")
	s = b.apply("RDSDBInstance", "db", adoptsDatabase("masterUsername: root"))
	s.untilPlan(v1alpha1.PlanImport, "could not be read").approve()
	require.Nil(b, s.untilReady().status().Stack.Adoption)
	return s, mend
}

func TestAnAdoptionWithNoRecordIsReadOnlyForAnEditThatWouldReplace(t *testing.T) {
	onBench(t, func(b *bench) {
		s, mend := b.adoptUnread()
		mend()
		b.sim.ResetCalls()
		s.restart()
		s.edit(adoptsDatabase("masterUsername: root, deletionProtection: true"))
		s.untilReady()
		require.Zero(b, b.calls(readAction))

		s.edit(adoptsDatabase("masterUsername: root, storageEncrypted: true"))
		require.True(b, s.follow(30*time.Minute, func() bool {
			s.restart()
			return s.is(v1alpha1.ConditionReady) && s.status().ObservedGeneration == s.object().Generation
		}), s.ready().Message)
		require.Equal(b, "true", s.status().Stack.Adoption.Omitted["StorageEncrypted"])

		b.sim.ResetCalls()
		s.edit(adoptsDatabase("masterUsername: root, availabilityZone: " + s.status().Stack.Adoption.Omitted["AvailabilityZone"]))
		s.restore()
		s.untilReady()
		require.Zero(b, b.calls(readAction), "the stack has recorded the first read")
		require.Equal(b, "true", b.liveValue(databaseType, "StorageEncrypted"))
	})
}

func TestAFalseValueStillReplacesAnAdoptionWithNoRecord(t *testing.T) {
	onBench(t, func(b *bench) {
		s, mend := b.adoptUnread()
		mend()
		s.edit(adoptsDatabase("masterUsername: root, storageEncrypted: false"))
		require.Contains(b, s.until(v1alpha1.ReasonInvalidSpec).ready().Message, "the change of storageEncrypted replaces Main")
	})
}

func TestAReplacementSaysThatTheResourceWasNotReadAndLapsesOnceItIs(t *testing.T) {
	onBench(t, func(b *bench) {
		b.slowQueue()
		mend := b.refuse(readAction, "AccessDeniedException")
		s := b.queue(adoptsOldQueue("properties: {}"))
		s.untilPlan(v1alpha1.PlanImport, "could not be read").approve()
		s.untilReady().edit(adoptsOldQueue("properties: {queueName: old}"))
		require.True(b, s.follow(time.Minute, func() bool { return s.status().Plan != nil }))
		require.Contains(b, s.status().Plan.Changes[0].Note, "could not be read")

		mend()
		s.restart()
		require.Equal(b, oldQueueURL, s.untilReady().status().Outputs["id"])
		require.Len(b, b.sim.Resources(queueType), 1)
	})
}

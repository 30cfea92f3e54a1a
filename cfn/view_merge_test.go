package cfn

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/cairn-operator/cairn/internal/awsconfig"
)

var epoch = time.Unix(1_800_000_000, 0)

// bareView is never started, so nothing runs behind the test's back.
type bareView struct {
	*view
	clock   *clocktesting.FakeClock
	changes []string
}

func newBareView(t *testing.T) *bareView {
	b := &bareView{clock: clocktesting.NewFakeClock(epoch.Add(time.Hour))}
	onChange := func(_, _, name string) { b.changes = append(b.changes, name) }
	p, err := NewPool(t.Context(), Options{AWS: new(awsconfig.From(aws.Config{})), Clock: b.clock, OnChange: onChange})
	require.NoError(t, err)
	b.view = p.sharedIn(location{"111122223333", "eu-west-1"}).view
	b.listing.state = listingWorks
	return b
}

func (b *bareView) answer(begun uint64, read *Stack) *Stack {
	b.update(func(now time.Time) { b.observe(b.entry("a", now), read, begun, now) })
	return b.peek("a")
}

func (b *bareView) read(read *Stack) *Stack { return b.answer(b.stamp(), read) }

func (b *bareView) listWithout(begun uint64) {
	b.update(func(now time.Time) { b.listed(nil, pageBreaks{}, 0, begun, now) })
}

// reading is stack "a" with the given status, updated so many seconds after its creation.
func reading(status Status, updated int, operation string) *Stack {
	s := &Stack{ID: "id-1", Name: "a", Status: status, Created: epoch, operations: operation}
	if updated > 0 {
		s.Updated = epoch.Add(time.Duration(updated) * time.Second)
	}
	s.Revision = s.revision()
	return s
}

func TestAnOlderReadingNeverReplacesANewerOne(t *testing.T) {
	successor := &Stack{ID: "id-2", Name: "a", Status: StatusCreateInProgress, Created: epoch.Add(time.Minute), Revision: "2"}
	for name, pair := range map[string][2]*Stack{
		"by time":           {reading(StatusUpdateComplete, 1, "1"), reading(StatusUpdateInProgress, 2, "2")},
		"within a create":   {reading(StatusCreateInProgress, 0, "1"), reading(StatusCreateComplete, 0, "1")},
		"back to review":    {reading(StatusReviewInProgress, 0, ""), reading(StatusCreateInProgress, 0, "")},
		"within an update":  {reading(StatusUpdateCompleteCleanupInProgress, 1, "1"), reading(StatusUpdateComplete, 1, "1")},
		"before a rollback": {reading(StatusUpdateInProgress, 1, "1"), reading(StatusUpdateRollbackComplete, 1, "2")},
		"by operation":      {reading(StatusUpdateComplete, 1, "1"), reading(StatusUpdateComplete, 1, "2")},
		"an earlier stack":  {reading(StatusRollbackComplete, 0, "1"), successor},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBareView(t)
			older := pair[0]
			newer := pair[1]
			require.Same(t, older, b.read(older))
			require.Same(t, newer, b.read(newer))
			for range 3 {
				assert.Same(t, newer, b.read(older))
				b.clock.Step(time.Hour)
			}
			assert.Equal(t, []string{"a", "a"}, b.changes)
		})
	}
}

func TestTheSameReadingIsNoChange(t *testing.T) {
	b := newBareView(t)
	first := b.read(reading(StatusCreateComplete, 0, "1"))
	assert.Same(t, first, b.read(reading(StatusCreateComplete, 0, "1")))
	assert.Same(t, first, b.read(reading(StatusCreateComplete, 0, "")), "an answer may lack the operations")
	assert.Len(t, b.changes, 1)
}

func TestAReadBegunBeforeALaterOneOrAWriteIsIgnored(t *testing.T) {
	b := newBareView(t)
	slow := b.stamp()
	held := b.read(reading(StatusCreateComplete, 0, "1"))
	assert.Same(t, held, b.answer(slow, nil))

	slow = b.stamp()
	w := b.beginWrite("a")
	w.deletes = held.ID
	require.NoError(t, b.endWrite(w, nil))
	b.listWithout(slow)
	assert.Same(t, held, b.peek("a"))
	b.listWithout(b.stamp())
	assert.Nil(t, b.peek("a"))
	assert.Empty(t, b.followed)
}

func TestAbsenceFromAListingIsConfirmedFirst(t *testing.T) {
	b := newBareView(t)
	held := b.read(reading(StatusCreateComplete, 0, "1"))
	b.listWithout(b.stamp())
	assert.Same(t, held, b.peek("a"))
	assert.Equal(t, "a", b.nextCheck())
	assert.Nil(t, b.read(nil))
	assert.Nil(t, b.read(held), "a stale read must not bring it back")
}

func TestANewStackIsNotLostToAStaleAbsence(t *testing.T) {
	b := newBareView(t)
	w := b.beginWrite("a")
	w.created = &Stack{ID: "id-1", Name: "a", Status: StatusCreateInProgress}
	require.NoError(t, b.endWrite(w, nil))
	assert.NotNil(t, b.read(nil))
	b.clock.Step(youngBeats * time.Second)
	assert.Nil(t, b.read(nil), "by now it is really gone")
}

func TestADeletionThatTurnsBackIsBelievedWhenThatPersists(t *testing.T) {
	b := newBareView(t)
	stable := b.read(reading(StatusCreateComplete, 0, "1"))
	deleting := b.read(reading(StatusDeleteInProgress, 0, "2"))
	assert.Same(t, deleting, b.read(stable))
	b.clock.Step(doubtBeats * time.Second)
	assert.Same(t, stable, b.read(stable))
	assert.Empty(t, b.followed)
}

func TestOurOwnWriteExplainsAStepBack(t *testing.T) {
	b := newBareView(t)
	failed := b.read(reading(StatusUpdateRollbackFailed, 1, "1"))
	require.NoError(t, b.endWrite(b.beginWrite("a"), nil))
	continued := reading(StatusUpdateRollbackInProgress, 1, "2")
	assert.Same(t, continued, b.read(continued))
	assert.Same(t, continued, b.read(failed))
}

func TestAWriteWithNoEffectIsGivenUp(t *testing.T) {
	b := newBareView(t)
	stable := b.read(reading(StatusCreateComplete, 0, "1"))
	require.Error(t, b.endWrite(b.beginWrite("a"), errorf(Unavailable, "lost")))
	b.clock.Step((giveUpBeats - 1) * time.Second)
	b.read(stable)
	assert.Len(t, b.followed, 1)
	b.clock.Step(time.Second)
	b.read(stable)
	assert.Empty(t, b.followed)
}

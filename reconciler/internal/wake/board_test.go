package wake

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/internal/resolve"
)

func id(name string) resolve.ID { return resolve.ID{Kind: "SQSQueue", Namespace: "shop", Name: name} }

// recordingBoard returns a board, and a function that names who a change wakes.
func recordingBoard() (*Board, func(change func()) []string) {
	var woken []string
	return NewBoard(func(id resolve.ID) { woken = append(woken, id.Name) }), func(change func()) []string {
		woken = nil
		change()
		return woken
	}
}

func pass(board *Board, name string, subjects ...Subject) {
	reads := board.Begin(id(name))
	for _, subject := range subjects {
		reads.Add(subject)
	}
	reads.End()
}

func TestAnEarlierReadWakesUntilTheEndOfAPassThatDoesNotRepeatIt(t *testing.T) {
	board, wokenBy := recordingBoard()
	changeOld, changeNew := func() { board.Changed(Account("old")) }, func() { board.Changed(Account("new")) }
	pass(board, "a", Account("old"))

	reads := board.Begin(id("a"))
	reads.Add(Account("new"))
	assert.Equal(t, []string{"a"}, wokenBy(changeOld))
	assert.Equal(t, []string{"a"}, wokenBy(changeNew), "a change during the pass was missed")

	reads.End()
	assert.Empty(t, wokenBy(changeOld))
	assert.Equal(t, []string{"a"}, wokenBy(changeNew))
}

func TestSubjectsOfDifferentSortsNeverCollide(t *testing.T) {
	full := resolve.ID{Kind: "x", Namespace: "x", Name: "x"}
	seen := map[Subject]bool{}
	for _, subject := range []Subject{
		Object(full), Referrers(full), Wanted(full), Core(full), Stack("x", "x", "x"), Listing("x", "x"), Quota("x", "x"),
		Kind("x"), Blueprint("x"), Account("x"), Namespace("x"), Kind(""), AllKinds(),
	} {
		assert.False(t, seen[subject], subject)
		seen[subject] = true
	}
}

func TestFiltersChooseOneResourceOrOnePlace(t *testing.T) {
	board, wokenBy := recordingBoard()
	pass(board, "here", Stack("111", "eu-west-1", "a"))
	pass(board, "other region", Stack("111", "us-east-1", "a"))
	pass(board, "other account", Stack("222", "eu-west-1", "a"))
	pass(board, "quota", Quota("111", "eu-west-1"))
	pass(board, "secret", Core(resolve.ID{Kind: "secrets", Name: "a"}))
	pass(board, "config", Core(resolve.ID{Kind: "configmaps", Name: "a"}), Object(resolve.ID{Kind: "secrets"}))

	here := AnyStack("111", "eu-west-1")
	assert.Equal(t, []string{"here"}, wokenBy(func() { board.AllChanged(here) }))
	assert.Equal(t, []string{"secret"}, wokenBy(func() { board.AllChanged(AnyCore("secrets")) }))
	assert.True(t, board.IsRead(here))
	board.Forget(id("here"))
	assert.False(t, board.IsRead(here))
}

func TestTheBoardHoldsExactlyWhatEachLastPassRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	board, wokenBy := recordingBoard()
	subjects := []Subject{Account("a"), Account("b"), Namespace("a"), Object(id("a")), AllKinds()}
	lastRead := map[string]map[Subject]bool{}
	for range 500 {
		name := fmt.Sprint(random.IntN(4))
		lastRead[name] = map[Subject]bool{}
		var read []Subject
		for range random.IntN(5) {
			subject := subjects[random.IntN(len(subjects))]
			read = append(read, subject)
			lastRead[name][subject] = true
		}
		pass(board, name, read...)
		for _, subject := range subjects {
			var readers []string
			for name, read := range lastRead {
				if read[subject] {
					readers = append(readers, name)
				}
			}
			require.ElementsMatch(t, readers, wokenBy(func() { board.Changed(subject) }))
		}
	}
	for name := range lastRead {
		board.Forget(id(name))
	}
	assert.Empty(t, board.topics)
	assert.Empty(t, board.readers)
}

func TestPassesOfDifferentObjectsMayOverlap(t *testing.T) {
	board := NewBoard(func(resolve.ID) {})
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			name := fmt.Sprint(worker)
			for i := range 200 {
				pass(board, name, Account(fmt.Sprint(i%3)), AllKinds())
				board.Changed(AllKinds())
				board.AllChanged(AnyCore("secrets"))
			}
			board.Forget(id(name))
		})
	}
	group.Wait()
	assert.Empty(t, board.topics)
}

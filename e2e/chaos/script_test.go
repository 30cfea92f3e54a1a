package chaos

import (
	"context"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// This file decides what happens when.

const (
	// operationGap gives the operator time to be in the middle of something when the next change comes.
	operationGap = 25 * time.Millisecond
	// rareEvery is the number of operations between two of the rare ones.
	rareEvery = 6
	// aWhile is the number of operations between the steps of a long fault.
	aWhile = 20
)

// The names in the summary of what a seed's first round must bring about, beside each rare operation.
const (
	namespaceDeleted = "long fault: namespaces deleted"
	namespaceRemade  = "long fault: namespaces made again"
	apiServerKilled  = "long fault: API server restarts"
	leaderPaused     = "long fault: leaders paused and replaced"
	writeRefused     = "fault: writes refused by Kubernetes"
	resourceAdopted  = "result: resources adopted"
	importApproved   = "result: imports begun with an approval"
	importUnasked    = "result: imports begun with no approval"
	driftReported    = "result: drift reported"
	driftReverted    = "result: reverts of drift begun"
	instanceRolled   = "result: instances moved to a new revision"
	bucketPurged     = "result: full buckets deleted under Purge"
	readyChecked     = "result: turns to Ready checked against AWS at once"
)

// rareOperation reports whether there was something to do.
type rareOperation struct {
	name string
	do   func(*round) bool
}

func onAnySlot(do func(*round, slot) bool) func(*round) bool {
	return func(r *round) bool {
		return slices.ContainsFunc(r.random.Perm(len(r.slots)), func(i int) bool { return do(r, r.slots[i]) })
	}
}

func onAccount(change func(*account)) func(*round) bool {
	return func(r *round) bool { return r.editAccount(change) }
}

func onBlueprint(change func(*blueprint)) func(*round) bool {
	return func(r *round) bool { return r.editBlueprint(change) }
}

func toggle[T comparable](value *T, on T) {
	var off T
	if *value == on {
		on = off
	}
	*value = on
}

// rareOperations are dealt like cards, so that every round has each. One that is listed twice comes twice as often.
var rareOperations = []rareOperation{
	{"adoption", onAnySlot((*round).adopt)},
	{"adoption", onAnySlot((*round).adopt)},
	{"adoption", onAnySlot((*round).adopt)},
	{"adoption", onAnySlot((*round).adopt)},
	{"adoption", onAnySlot((*round).adopt)},
	{"change in AWS", onAnySlot((*round).changeInAWS)},
	{"change in AWS", onAnySlot((*round).changeInAWS)},
	{"change in AWS, to be reverted", onAnySlot((*round).revertInAWS)},
	{"change in AWS, to be reverted", onAnySlot((*round).revertInAWS)},
	{"deletion in AWS", onAnySlot((*round).deleteInAWS)},
	{"edit of the Account's tags", onAccount(retag)},
	{"edit of the Account's default approval", onAccount(func(a *account) { toggle(&a.Approval, v1alpha1.ApprovalAlways) })},
	{"edit of the Account's default for drift", onAccount(func(a *account) { toggle(&a.Drift, v1alpha1.DriftRevert) })},
	{"edit of the Account that forbids adoption", onAccount(func(a *account) { a.Adoption = true })},
	{"edit of the Account that shuts a namespace out", onAccount(func(a *account) { a.Annex = true })},
	{"edit of the Account that withdraws a kind", func(r *round) bool {
		return r.editAccount(func(a *account) { a.Kind = pick(r.random, r.slots...).kind })
	}},
	{"edit of the Blueprint", onBlueprint(func(b *blueprint) { b.Revision++ })},
	{"edit of the Blueprint", onBlueprint(func(b *blueprint) { b.Revision++ })},
	{"edit of the Blueprint that replaces", onBlueprint(func(b *blueprint) { b.Suffix++ })},
	{"edit of the Blueprint that breaks it", onBlueprint(func(b *blueprint) { b.Broken = true })},
	{"attempt on a protected resource", onVault((*round).undermine, protected)},
	{"attempt on a protected resource", onVault((*round).undermine, protected)},
	{"attempt on a protected resource", onVault((*round).undermine, protected)},
	{"attempt on a protected resource", onVault((*round).undermine, protected)},
	{"attempt on a protected resource", onVault((*round).undermine, protected)},
	{"rename", onVault((*round).renameInPlace, protected, moved)},
	{"rename", onVault((*round).renameInPlace, moved)},
	{"consent to a move", onVault((*round).consentToMove, moved)},
	{"consent to a move", onVault((*round).consentToMove, protected, moved)},
	{"move to another namespace", onVault((*round).moveAcross, protected, moved)},
	{"move to another namespace", onVault((*round).moveAcross, protected, moved)},
	{"purge", onVault((*round).purge, purged)},
	{"purge", onVault((*round).purge, purged)},
	{"decoy for an observer", onObserver((*round).plantDecoy)},
	{"decoy for an observer", onObserver((*round).plantDecoy)},
	{"deletion of an observed resource", onObserver((*round).vanish)},
	{"deletion of an observed resource", onObserver((*round).vanish)},
	{"change of an observed resource", onObserver((*round).rekey)},
	{"change of an observed resource", onObserver((*round).rekey)},
	{"re-creation of an observer", onObserver((*round).recreateObserver)},
}

// longFaults take seconds each, so a round has one only if its number is a multiple of every. The first has all.
var longFaults = []struct {
	every int
	do    func(*round)
}{
	{2, (*round).deleteAnnex},
	{4, (*round).pauseLeader},
	{5, (*round).restartAPIServer},
}

// drive makes the round's operations, with its long faults spread among them.
func (r *round) drive(operations int) {
	for i, fault := range longFaults {
		r.operateUntil(operations * (i + 1) / (len(longFaults) + 1))
		if r.number%fault.every == 0 {
			fault.do(r)
		}
	}
	// Few edits overtake these, so some are still waiting when the faults end, and must then show a cause.
	r.operateUntil(operations - aWhile)
	for _, s := range r.slots {
		r.adopt(s)
	}
	r.operateUntil(operations)
	if r.number == 0 {
		// What an operation brings about depends on timing, so a round on a busy machine may need to go on for longer.
		err := harness.Poll(r.ctx, func(context.Context) (bool, error) {
			r.operateUntil(r.done + 1)
			return len(r.missing()) == 0, nil
		})
		require.NoError(r.t, err, "these never happened: %q", r.missing())
	}
}

func (r *round) missing() []string {
	names := []string{
		namespaceDeleted, apiServerKilled, leaderPaused, writeRefused, resourceAdopted, driftReported, driftReverted, instanceRolled,
		readyChecked, bucketPurged, importApproved, importUnasked,
	}
	for _, rare := range rareOperations {
		names = append(names, "operation: "+rare.name)
	}
	counts := r.counts()
	return slices.DeleteFunc(names, func(name string) bool { return counts[name] > 0 })
}

func (r *round) operateUntil(total int) {
	for r.done < total {
		next := time.After(operationGap)
		r.operateOnce()
		r.weather.step()
		<-next
	}
}

func (r *round) operateOnce() {
	name := ""
	if r.done%rareEvery == rareEvery-1 {
		r.reopenAnnex()
		name = r.deal()
	}
	for name == "" {
		// Changes come in bursts, so that one overtakes another.
		if r.random.IntN(4) > 0 {
			r.chosen = pick(r.random, r.slots...)
		}
		name = r.operate(r.chosen)
	}
	r.log.count("operation: " + name)
	r.done++
}

func (r *round) deal() string {
	if len(r.deck) == 0 {
		r.deck = r.random.Perm(len(rareOperations))
	}
	card := rareOperations[r.deck[0]]
	r.deck = r.deck[1:]
	if !card.do(r) {
		return ""
	}
	return card.name
}

// restartAPIServer leaves the operator running, and waits for that same instance to show that its watches work again.
func (r *round) restartAPIServer() {
	defer r.weather.spareTheOperator()()
	r.log.add("", "the API server is killed")
	r.operator.withoutAPIServer(func() { require.NoError(r.t, r.cluster.RestartAPIServer(r.ctx)) })
	r.log.add("", "the API server is back")
	r.log.count(apiServerKilled)
	r.operateUntil(r.done + aWhile)
	r.require(r.await(world.checkHeard, nil))
}

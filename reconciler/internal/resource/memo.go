package resource

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/decide"
	"github.com/cairn-operator/cairn/reconciler/internal/pace"
)

// memo is what this process remembers of one object between passes. Losing it costs time, never correctness.
type memo struct {
	uid types.UID
	// errors counts Cairn's own errors in a row.
	errors int
	// loadingSince is when passes began to be put off by a cache that is loading.
	loadingSince time.Time
	// unsure is set after a write to status that failed, and may have been applied all the same. The next save then writes
	// even if nothing has changed, since a conflict is the only sign that the cache is behind.
	unsure bool

	call call
	// unanswered is why AWS gave no answer to the last write, and unansweredInputs is that operation's Inputs.
	unanswered       error
	unansweredInputs string
	// triedInOutage is set once a pass has run in the lane during the present outage.
	triedInOutage bool
	// quotaFreed is Quota.Freed as it was when AWS last refused a stack for lack of room.
	quotaFreed int

	outlines   outlines
	eventReads eventReads

	// stackless is set while the last reading showed that the object has no stack of its own.
	stackless bool
	// found is set if the object came with no stack in its status, and then found one.
	found bool
	// marksRemain is set until such an object has taken its retained-for marks off the others.
	marksRemain bool
	// source is the search for the stack that spec.movedFrom names, and claimsUntil ends a deletion's wait for a claim.
	source      sourceSearch
	claimsUntil time.Time
	// holder is the stack that had the name which the object last failed to get.
	holder *cfn.Stack
	// released is set once the finalizer is off. The cache shows it for a moment longer.
	released bool
	// inherited is the stack's revision as an earlier process saved it. Until trustFrom, a reading with another revision may
	// be a stale one, and nothing is deleted on its word.
	inherited string
	trustFrom time.Time

	edit    edit
	seeking seeking

	// outputs is a digest of those last read from the stack.
	outputs string
	secret  secretState
	seals   map[string]string
	known   knownSecrets
	owners  ownerSearch
	checked checked
	refusal resolve.LastRefusal
	// association is set while a Pod Identity association is new.
	association newAssociation
	// passwords is what the last read of the stored passwords found.
	passwords passwordState
	// snapshots is the search for the stacks that left final snapshots.
	snapshots historySearch
	// neverImported is the ID of a stack whose history shows no import.
	neverImported string
	held          heldResources
	recalled      recalled
	emptying      emptying
	// listing and surveying count the failures to write Leftovers, and to find them. owesSurvey is set if this process asked for that.
	listing, surveying tries
	owesSurvey         bool
	// driftRetryAt is when a drift check that AWS interrupted is tried again.
	driftRetryAt time.Time
	// readRetryAt is when a failed read of the service outputs is tried again.
	readRetryAt time.Time
	// terminationRetryAt is when termination protection is next asked for, after AWS did not turn it on.
	terminationRetryAt time.Time
}

// call is what is known of the request that carries one operation's token.
type call struct {
	token string
	// visibleBy is when a read should show the request's effect. It is zero until the request is sent.
	visibleBy time.Time
	// accepted is true if this process had AWS's reply, and so has followed the stack since.
	accepted bool
	// hadSecrets is true if the request was made with secrets, which memo.known then has.
	hadSecrets bool
	// knewSecrets is true if this process also knew those that the stack ran with until then.
	knewSecrets bool
}

// acceptedLag and unknownLag bound how stale a read is taken to be, after a reply and after none.
const (
	acceptedLag = 2 * time.Minute
	unknownLag  = 20 * time.Second
)

func newMemo(object *v1alpha1.Resource, trustFrom time.Time) memo {
	m := memo{uid: object.UID}
	if resolve.HasStack(object) {
		m.inherited, m.trustFrom = object.Status.Stack.Revision, trustFrom
	}
	return m
}

// callState looks an operation up. One that an earlier process saved may have been sent a moment ago.
func (m *memo) callState(operation *v1alpha1.Operation, now time.Time, scale pace.Scale) decide.Call {
	if m.call.token != operation.Token {
		m.call = call{token: operation.Token, visibleBy: now.Add(scale.Of(unknownLag))}
	}
	switch {
	case m.call.visibleBy.IsZero():
		return decide.CallNotSent
	case now.Before(m.call.visibleBy):
		return decide.CallRecent
	default:
		return decide.CallOverdue
	}
}

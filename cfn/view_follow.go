package cfn

import (
	"slices"
	"time"
)

// Stacks in progress are polled within a fixed budget of calls a second. When many
// are in progress, each is read less often.
const (
	// Shares of the limiter's rate, with and without writes waiting for it.
	busyShare, idleShare = 0.15, 0.6
	// Most calls a beat, when listing works and when it does not.
	maxFollowCalls, maxFallbackCalls = 5, 50
	slowestPollBeats                 = 30
)

// follow is the state of an entry that is being polled.
type follow struct {
	since, due time.Time
	write      *write
	doubted    time.Time // since when AWS has contradicted the view
}

func (v *view) startFollowing(e *entry, now time.Time) *follow {
	if e.follow == nil {
		e.follow = &follow{since: now}
		v.followed[e] = struct{}{}
		if len(v.followed) == 1 {
			v.wakeFollow.send()
		}
	}
	return e.follow
}

// scheduleRead decides, after a read, whether and when to read the entry again.
func (v *view) scheduleRead(e *entry, previous *Stack, now time.Time) {
	moving := e.stack != nil && e.stack.Status.InProgress()
	if !moving && e.follow == nil {
		return
	}
	f := v.startFollowing(e, now)
	if w := f.write; w != nil {
		if e.stack != previous {
			w.quietSince = now
		}
		if w.settled(previous, e.stack) || now.Sub(w.quietSince) >= v.pool.beats(giveUpBeats) {
			f.write = nil
		}
	}
	if moving || f.write != nil || !f.doubted.IsZero() {
		f.due = now.Add(v.interval(e, now))
		return
	}
	e.follow = nil
	delete(v.followed, e)
}

// interval is the time until the next read: a small share of how long the
// operation usually takes, or of how long it has taken.
func (v *view) interval(e *entry, now time.Time) time.Duration {
	elapsed := now.Sub(e.follow.since)
	wanted := max(v.pool.beats(e.typical.Seconds()/30), elapsed/60)
	if e.stack == nil || !e.stack.Status.InProgress() {
		wanted = max(wanted, elapsed/8) // the write shows no effect yet, so back off faster
	}
	return min(max(wanted, v.pool.beats(1)), v.pool.beats(slowestPollBeats))
}

// round is one look at the stacks that are due.
type round struct {
	due  []*entry
	list bool
}

func (v *view) followLoop() {
	var last time.Time
	for v.running() {
		now := v.pool.opts.Clock.Now()
		r, wait := v.nextRound(now, last)
		if r == nil {
			v.sleep(wait, v.wakeFollow)
			continue
		}
		last = now
		if r.list {
			v.list(r.due)
			continue
		}
		for _, e := range r.due {
			v.readOne(e.name)
		}
	}
}

// nextRound returns a round that is due and that the budget allows, or how long to wait.
func (v *view) nextRound(now, last time.Time) (*round, time.Duration) {
	beat := v.pool.beats(1)
	share := idleShare
	if v.shared.lanes.Backlog() {
		share = busyShare
	}
	budget := v.shared.limiter.Rate() * share

	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.followed) == 0 {
		return nil, forever
	}
	// Nothing becomes due in under a beat, so waking once a beat misses nothing.
	r := &round{}
	start := now.Add(beat)
	for e := range v.followed {
		if e.follow.due.Before(start) {
			start = e.follow.due
		}
		if e.follow.due.Sub(now) <= beat/2 {
			r.due = append(r.due, e)
		}
	}
	cost, budget := v.choose(r, budget)
	affordable := last.Add(max(beat, seconds(float64(cost)/budget)))
	if wait := max(start.Sub(now), affordable.Sub(now)); wait > 0 {
		return nil, min(wait, beat)
	}
	return r, 0
}

// choose picks the cheaper way to read a round. It returns the number of calls,
// and how many may be made a second.
func (v *view) choose(r *round, budget float64) (int, float64) {
	beat := v.pool.beats(1).Seconds()
	if v.listing.state == listingWorks {
		r.list = len(r.due) > v.pages()
		return min(len(r.due), v.pages()), min(budget, maxFollowCalls/beat)
	}
	budget = min(budget, maxFallbackCalls/beat)
	slices.SortFunc(r.due, func(a, b *entry) int { return a.follow.due.Compare(b.follow.due) })
	r.due = r.due[:min(len(r.due), max(1, int(budget*beat)))]
	return len(r.due), budget
}

// recheck has a name read once, soon.
func (v *view) recheck(name string) {
	if v.keeps(name) {
		v.update(func(now time.Time) { v.check(v.entry(name, now)) })
	}
}

func (v *view) check(e *entry) {
	if !e.queued {
		e.queued = true
		v.checks = append(v.checks, e)
		v.wakeCheck.send()
	}
}

func (v *view) checkLoop() {
	for v.sleep(forever, v.wakeCheck) {
		for name := v.nextCheck(); name != "" && v.running(); name = v.nextCheck() {
			v.readOne(name)
		}
	}
}

func (v *view) nextCheck() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	for len(v.checks) > 0 {
		e := v.checks[0]
		v.checks = v.checks[1:]
		if e.queued { // unless another read has answered meanwhile
			e.queued = false
			return e.name
		}
	}
	v.checks = nil
	return ""
}

// address returns the name or ID to read a stack by. By name, "does not exist" may
// mean that a new stack is deleted, or that the answer is stale. By ID, a deleted
// stack says DELETE_COMPLETE, so the ID is used where the two could be confused.
func (v *view) address(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.entries[name]; e != nil && v.young(e, v.pool.opts.Clock.Now()) && (e.beingDeleted() || e.doubted()) {
		return e.stack.ID
	}
	return name
}

func (e *entry) doubted() bool { return e.follow != nil && !e.follow.doubted.IsZero() }

func (v *view) readOne(name string) {
	begun := v.stamp()
	address := v.address(name)
	var stack *Stack
	err := v.withReader(func(s *Session) (err error) {
		stack, err = s.describe(v.ctx, address)
		return err
	})
	if !v.running() {
		return
	}
	v.update(func(now time.Time) {
		e := v.entries[name]
		if e == nil {
			e = v.entry(name, now)
		}
		if err != nil {
			v.readFailed(e, err, now)
		} else {
			v.observe(e, stack, begun, now)
		}
	})
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

package cfn

import "time"

// giveUpBeats is how long a write is waited for while its stack shows no change.
const giveUpBeats = 120

// write is a call whose effect the view has yet to see.
type write struct {
	name   string
	before *Stack
	// created is the stack that an accepted Create has begun.
	created *Stack
	// deletes is the name or ID that a Delete was sent for.
	deletes  string
	accepted bool
	// quietSince is the time of the write, or of the last change after it.
	quietSince time.Time
}

func (v *view) beginWrite(nameOrID string) *write {
	name := nameInID(nameOrID)
	return &write{name: name, before: v.peek(name)}
}

// endWrite makes the view look out for a write's effect, and returns its error.
func (v *view) endWrite(w *write, err error) error {
	class := ClassOf(err)
	v.update(func(now time.Time) {
		if class == QuotaExceeded {
			v.quota.refusedAt = now
		}
		if !v.keeps(w.name) {
			return
		}
		switch {
		case err == nil, class == Unavailable, class == TokenUsed, class == AlreadyExists && w.before == nil:
			w.accepted = err == nil
			v.await(v.entry(w.name, now), w, now)
		case class == Busy, class == NotFound, class == AlreadyExists, class == NoChanges:
			v.check(v.entry(w.name, now)) // the caller acted on a view that was behind
		}
	})
	return err
}

func (v *view) await(e *entry, w *write, now time.Time) {
	v.sequence++
	e.asOf = v.sequence
	if w.created != nil && w.created.ID != e.retiredID && (e.stack == nil || e.stack.ID != w.created.ID) {
		// The caller knows this much already, so OnChange waits for the first read.
		v.replace(e, w.created, now)
		e.known = true
	}
	w.created = nil
	w.quietSince = now
	f := v.startFollowing(e, now)
	*f = follow{since: now, write: w}
	f.due = now.Add(v.interval(e, now))
}

// settled reports whether the write's operation has ended, given the stack before
// and after the latest read.
func (w *write) settled(previous, stack *Stack) bool {
	switch {
	case stack == nil:
		return w.deletes != "" || previous != nil
	case stack.Status.InProgress(), w.before != nil && stack.Revision == w.before.Revision && stack == previous:
		return false
	case w.deletes != "":
		// Any other status may be the end of an operation from before the deletion.
		return stack.Status == StatusDeleteFailed || previous != nil && previous.Status == StatusDeleteInProgress
	default:
		return true
	}
}

func (e *entry) awaitsWrite() bool { return e.follow != nil && e.follow.write != nil }

func (e *entry) beingDeleted() bool {
	if e.stack == nil {
		return false
	}
	if e.awaitsWrite() {
		if w := e.follow.write; w.accepted && (w.deletes == e.stack.ID || w.deletes == e.name) {
			return true
		}
	}
	return e.stack.Status == StatusDeleteInProgress
}

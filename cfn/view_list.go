package cfn

import "time"

// Shares of the rate that full re-reads may take, normally and at the quota.
const resyncShare, quotaShare = 0.03, 0.1

type listingHistory struct {
	state    listingState
	pageSize int
	active   int // listings under way
	// resynced is when everything was last read, by listing or one by one.
	resynced time.Time
	failures int // in a row
	retryAt  time.Time
}

// pages estimates the calls that a listing takes.
func (v *view) pages() int {
	return max(1, (v.quota.used()+v.listing.pageSize-1)/v.listing.pageSize)
}

func (v *view) resyncLoop() {
	for v.running() {
		retry, resync := v.untilResync()
		if wait := min(retry, resync); wait > 0 {
			v.sleep(wait, v.wakeResync)
			continue
		}
		if resync <= 0 {
			v.shared.stopIfUnused(v)
		}
		v.readLimit()
		if !v.list(nil) && resync <= 0 {
			v.sweep()
		}
		v.update(v.reconsiderRefusal)
	}
}

// untilResync returns the time until a failed listing is tried again, and until
// everything is to be read again.
func (v *view) untilResync() (retry, resync time.Duration) {
	rate := v.shared.limiter.Rate()
	v.mu.Lock()
	defer v.mu.Unlock()
	calls := float64(v.pages())
	if v.listing.state == listingBroken {
		calls = float64(len(v.entries))
	}
	period := max(v.pool.opts.Resync, seconds(calls/(rate*resyncShare)))
	if v.quota.full {
		period = min(period, max(v.pool.beats(quotaPollBeats), seconds(calls/(rate*quotaShare))))
	}
	now := v.pool.opts.Clock.Now()
	resync = v.listing.resynced.Add(period).Sub(now)
	if v.listing.failures == 0 {
		return resync, resync
	}
	return v.listing.retryAt.Sub(now), resync
}

// list pages through the stacks and reports whether that worked. Given entries,
// it stops as soon as it has seen them all.
func (v *view) list(wanted []*entry) bool {
	unseen := make(map[string]bool, len(wanted))
	for _, e := range wanted {
		unseen[e.name] = true
	}
	v.update(func(time.Time) { v.listing.active++ })
	defer v.update(func(time.Time) { v.listing.active-- })

	begun := v.stamp()
	var seen map[string]bool
	err := v.withReader(func(s *Session) error {
		seen = map[string]bool{}
		var breaks pageBreaks
		for token, foreign := "", 0; ; {
			p, err := s.listPage(v.ctx, token)
			if err != nil {
				return err
			}
			for _, stack := range p.stacks {
				seen[stack.Name] = true
				delete(unseen, stack.Name)
			}
			breaks.add(p)
			token = p.next
			foreign += p.foreign
			v.update(func(now time.Time) {
				v.observePage(p, begun, now)
				if token == "" {
					v.listed(seen, breaks, foreign, begun, now)
				}
			})
			if token == "" || len(wanted) > 0 && len(unseen) == 0 {
				return nil
			}
		}
	})
	if err != nil && v.running() {
		v.update(func(now time.Time) { v.listingFailed(err, now) })
	}
	return err == nil
}

func (v *view) observePage(p page, begun uint64, now time.Time) {
	if size := len(p.stacks) + p.foreign; p.next != "" && size > 0 {
		v.listing.pageSize = size
	}
	for _, stack := range p.stacks {
		e := v.entry(stack.Name, now)
		quiet := v.listing.state == listingAwaited && !e.known
		reported := len(v.changed)
		v.observe(e, stack, begun, now)
		if quiet { // one OnChange covers the whole first load
			v.changed = v.changed[:reported]
		}
	}
}

// listed ends a whole listing. Each name that it did not show is taken as gone, or read by itself.
func (v *view) listed(seen map[string]bool, breaks pageBreaks, foreign int, begun uint64, now time.Time) {
	recovered := v.listing.state != listingWorks
	v.listing.state = listingWorks
	v.listing.failures = 0
	v.listing.resynced = now
	v.quota.foreign = foreign
	for name, e := range v.entries {
		switch {
		case seen[name] || begun < e.asOf:
		case e.stack == nil || e.beingDeleted() && !v.young(e, now) && !breaks.mayHide(e.stack):
			v.observe(e, nil, begun, now)
			// An older listing that is still under way could bring a forgotten stack back.
			if v.listing.active == 1 {
				v.forgetIfIdle(e, v.pool.beats(giveUpBeats), now)
			}
		case e.follow != nil && v.young(e, now) && !e.beingDeleted():
			v.scheduleRead(e, e.stack, now)
		default:
			v.check(e) // pages shift while they are read, so absence proves nothing
		}
	}
	if recovered {
		v.log.V(1).Info("Listed the stacks", "stacks", v.quota.used())
		v.changed = append(v.changed, "")
	}
}

func (v *view) forgetIfIdle(e *entry, idle time.Duration, now time.Time) bool {
	if e.stack != nil || e.follow != nil || e.queued || now.Sub(e.touched) < idle {
		return false
	}
	delete(v.entries, e.name)
	return true
}

func (v *view) listingFailed(err error, now time.Time) {
	l := &v.listing
	l.failures++
	wait := doubling(1, l.failures, 60)
	if ClassOf(err) == AccessDenied {
		wait = doubling(30, l.failures, 300)
	}
	l.retryAt = now.Add(v.pool.beats(wait))
	v.wakeResync.send()
	// Reading stacks one at a time would make throttling worse, so try the listing again first.
	if l.state == listingBroken || ClassOf(err) == Throttled && l.failures < readAttempts {
		return
	}
	v.log.Info("Cannot list stacks, so reading them one at a time", "error", err.Error())
	if l.state == listingAwaited && v.health.trouble() == nil { // otherwise the end of the trouble is announced
		v.changed = append(v.changed, "")
	}
	l.state = listingBroken
}

// sweep reads each name that is still of interest by itself, when listing does not work.
func (v *view) sweep() {
	var names []string
	v.update(func(now time.Time) {
		first := v.listing.resynced.IsZero()
		v.listing.resynced = now
		if first || v.listing.state != listingBroken {
			return
		}
		for name, e := range v.entries {
			if !v.forgetIfIdle(e, max(time.Hour, 2*v.pool.opts.Resync), now) && e.follow == nil {
				names = append(names, name)
			}
		}
	})
	for _, name := range names {
		if v.running() {
			v.readOne(name)
		}
	}
}

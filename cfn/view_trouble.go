package cfn

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// The longest time between two probes: while AWS does not answer, and while it rejects the credentials.
const outageProbeBeats, credentialsProbeBeats = 5, 30

var errOverdue = errorf(Unavailable, "AWS is not answering")

// Trouble says why the view of this AWS account and region cannot be kept up to
// date, or returns nil. It answers from memory and never blocks. OnChange fires,
// with the name "", when trouble begins, changes its class or ends.
//
// The class is Unavailable, Throttled or BadCredentials. A missing permission is
// not trouble: Stack reports it for the names that it concerns.
//
// A read by the view is trouble once it has gone unanswered for 10 seconds (see
// Options.TimeScale). Any other CloudFormation call that fails or is that slow
// makes the view try a read of its own, so one lost call is not trouble, and a
// view with nothing to follow learns of an outage too.
func (s *Session) Trouble() error {
	if s.closed() {
		return ErrClosed
	}
	v := s.view()
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.health.trouble()
}

// health is what the view knows about its way to AWS.
type health struct {
	overdue  int   // the view's reads that are under way and overdue
	failure  error // of the latest probe, or of an overdue read since
	reported Class // what OnChange last announced
}

func (h *health) trouble() error {
	if h.failure == nil && h.overdue > 0 {
		return errOverdue
	}
	return h.failure
}

// isTrouble reports whether an error says that any other call would fail too.
func isTrouble(err error) bool {
	class := ClassOf(err)
	return class == Unavailable || class == Throttled || class == BadCredentials
}

func (v *view) reviewHealth() {
	trouble := v.health.trouble()
	if ClassOf(trouble) == v.health.reported {
		return
	}
	v.health.reported = ClassOf(trouble)
	v.changed = append(v.changed, "")
	if trouble != nil {
		v.log.Info("Cannot read stacks", "error", trouble.Error())
	} else {
		v.log.Info("Can read stacks again")
	}
}

// watch tells the view how one CloudFormation call fares, over all its attempts.
type watch struct {
	shared *shared
	// reader is the view whose own read this is, or nil.
	reader *view
	// The reader's lock guards these.
	counted, ended bool
}

func (w *watch) overdue() {
	w.shared.currentView().suspect()
	if w.reader == nil {
		return
	}
	w.reader.update(func(time.Time) {
		if !w.counted && !w.ended {
			w.counted = true
			w.reader.health.overdue++
		}
	})
}

func (w *watch) end(ctx context.Context, err error) {
	failed := isTrouble(err) && ctx.Err() == nil && !errors.Is(err, ErrClosed)
	if failed {
		defer w.shared.currentView().suspect()
	}
	if w.reader == nil {
		return
	}
	w.reader.update(func(time.Time) {
		w.ended = true
		if w.counted {
			w.reader.health.overdue--
		}
		if w.counted && failed {
			w.reader.health.failure = err // the trouble goes on until a probe works
		}
	})
}

// suspect asks for a probe.
func (v *view) suspect() {
	if v.started.Load() {
		v.wakeProbe.send()
	}
}

// probeLoop decides whether a failed call was an accident or AWS cannot be read at all, and then watches for the end of that.
func (v *view) probeLoop() {
	for v.sleep(forever, v.wakeProbe) {
		for failures := 1; v.running(); failures++ {
			err := v.probe()
			if err == nil {
				break
			}
			most := float64(outageProbeBeats)
			if ClassOf(err) == BadCredentials {
				most = credentialsProbeBeats
			}
			v.sleep(v.pool.beats(doubling(1, failures, most)), v.wakeCredentials)
		}
		v.sleep(v.pool.beats(1), nil) // many calls that fail together need only one more probe
	}
}

// probe asks for one stack, which need not exist. It returns the trouble that it met.
func (v *view) probe() error {
	var failure error
	err := v.withReader(func(s *Session) error {
		_, err := s.describe(v.ctx, cmp.Or(v.pool.opts.StackPrefix, "cairn-")+"probe")
		return err
	})
	if isTrouble(err) {
		failure = err
	}
	v.update(func(now time.Time) {
		if failure == nil && v.health.failure != nil {
			v.retryNow(now)
		}
		v.health.failure = failure
	})
	return failure
}

// credentialsChanged tries again whatever has failed, since other credentials may do better.
func (v *view) credentialsChanged() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.retryNow(v.pool.opts.Clock.Now())
	if v.health.failure != nil {
		v.wakeCredentials.send()
	}
}

// retryNow ends the waits that follow failed reads.
func (v *view) retryNow(now time.Time) {
	v.listing.retryAt = now
	v.wakeResync.send()
	for e := range v.followed {
		if e.failures > 0 {
			e.follow.due = now
		}
	}
	v.wakeFollow.send()
}

// Package limiter spaces calls to a service whose real limit is unknown and
// shared with others: it slows down when throttled and speeds up again.
package limiter

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/clock"
)

const (
	backOff  = 0.7  // share of the rate that is kept after a throttle
	recovery = 0.05 // growth for each beat with no throttle
	// calmBeats without a throttle lift the limit again where there is no ceiling.
	calmBeats = 60
)

// Limiter admits callers in the order in which they arrive.
type Limiter struct {
	clock          clock.Clock
	beat           time.Duration
	ceiling, floor float64

	mu                  sync.Mutex
	bucket              *rate.Limiter // nil while there is no limit
	throttled, adjusted time.Time
	recent              meter
}

// New returns a limiter that never exceeds qps, or has no ceiling if qps is not
// positive. It reacts on the time scale of beat, normally a second.
func New(c clock.Clock, qps float64, beat time.Duration) *Limiter {
	l := &Limiter{clock: c, beat: beat, ceiling: math.Inf(1)}
	if qps > 0 {
		l.ceiling = qps
		l.setRate(c.Now(), qps)
	}
	l.floor = min(l.ceiling/8, 0.5/beat.Seconds())
	return l
}

// Rate is the number of calls a second admitted now; +Inf means no limit.
func (l *Limiter) Rate() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.speedUp(l.clock.Now())
	return l.current()
}

// Wait blocks until the caller may make one call.
func (l *Limiter) Wait(ctx context.Context) error {
	return Sleep(ctx, l.clock, l.reserve())
}

func (l *Limiter) reserve() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	l.speedUp(now)
	l.recent.count(now, l.beat)
	if l.bucket == nil {
		return 0
	}
	return l.bucket.ReserveN(now, 1).DelayFrom(now)
}

// Throttled lowers the rate. Calls in flight together are refused together, so
// it acts once a beat at most.
func (l *Limiter) Throttled() {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	if now.Sub(l.throttled) < l.beat {
		return
	}
	l.throttled = now
	from := l.current()
	if l.bucket == nil {
		from = float64(max(l.recent.current, l.recent.previous)) / l.beat.Seconds()
	}
	l.setRate(now, max(from*backOff, l.floor))
	// Empty the bucket: a burst now would be throttled too.
	l.bucket.AllowN(now, max(0, int(l.bucket.TokensAt(now))))
}

func (l *Limiter) speedUp(now time.Time) {
	beats := float64(now.Sub(l.adjusted)) / float64(l.beat)
	switch {
	case l.current() >= l.ceiling || beats < 1:
	case math.IsInf(l.ceiling, 1) && now.Sub(l.throttled) >= calmBeats*l.beat:
		l.bucket = nil
	default:
		l.setRate(now, min(l.ceiling, l.current()*math.Pow(1+recovery, beats)))
	}
}

func (l *Limiter) current() float64 {
	if l.bucket == nil {
		return math.Inf(1)
	}
	return float64(l.bucket.Limit())
}

func (l *Limiter) setRate(now time.Time, qps float64) {
	l.adjusted = now
	// Less than a second's worth, so that a burst fits a service with the same limit.
	burst := int(min(max(1, qps*0.75), math.MaxInt32))
	if l.bucket == nil {
		l.bucket = rate.NewLimiter(rate.Limit(qps), burst)
		return
	}
	l.bucket.SetLimitAt(now, rate.Limit(qps))
	l.bucket.SetBurstAt(now, burst)
}

// meter counts the calls of this beat and the one before.
type meter struct {
	start             time.Time
	current, previous int
}

func (m *meter) count(now time.Time, beat time.Duration) {
	switch age := now.Sub(m.start); {
	case age >= 2*beat:
		*m = meter{start: now}
	case age >= beat:
		*m = meter{start: now, previous: m.current}
	}
	m.current++
}

// Sleep waits for d on the clock, or until ctx ends.
func Sleep(ctx context.Context, c clock.Clock, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := c.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timer.C():
		return nil
	}
}

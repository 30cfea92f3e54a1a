// Package lease keeps a replica from acting once its lease may have lapsed.
//
// client-go's elector notices a lost lease only when its own renewals have timed out. A process that was paused wakes
// with work queued and several seconds to go until then, and may even take a lease back that another has held meanwhile.
package lease

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// ErrLost is for good: what this process has in memory may be older than another's work.
var ErrLost = errors.New("this replica no longer holds the lease")

// Fence is the elector's lock, and learns from the elector's use of it until when the lease is surely this replica's.
type Fence struct {
	resourcelock.Interface
	// safeFor is how long a renewal counts. It is less than the lease lasts, so that a request sent at its end arrives in time.
	safeFor time.Duration
	taken   func()

	mutex sync.Mutex
	// until is zero before this replica has led.
	until time.Time
	lost  bool
	// changed is closed and replaced at each renewal, and at the loss.
	changed chan struct{}
}

// NewFence wraps a lock. It calls taken if a lease that this replica held turns out to be gone or another's.
func NewFence(lock resourcelock.Interface, safeFor time.Duration, taken func()) *Fence {
	return &Fence{Interface: lock, safeFor: safeFor, taken: taken, changed: make(chan struct{})}
}

// Wait returns nil once it is safe to send a request: at once, unless a renewal is overdue. It holds back nothing before
// this replica has led, since only the installing of CRDs comes before that.
func (f *Fence) Wait(ctx context.Context) error {
	for {
		f.mutex.Lock()
		until, lost, changed := f.until, f.lost, f.changed
		f.mutex.Unlock()
		if lost {
			return ErrLost
		}
		// The monotonic clock stands still while a machine is suspended, and the wall clock can be set back. So ask both.
		if now := time.Now(); until.IsZero() || now.Before(until) && now.Round(0).Before(until) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Get is what the elector falls back on when a renewal fails.
func (f *Fence) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := f.Interface.Get(ctx)
	if notOurs := apierrors.IsNotFound(err) || err == nil && record.HolderIdentity != f.Identity(); notOurs && f.lose() {
		f.taken()
	}
	return record, raw, err
}

// Create takes a lease that nobody has held.
func (f *Fence) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return f.renew(func() error { return f.Interface.Create(ctx, record) })
}

// Update takes, renews or gives up the lease.
func (f *Fence) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	write := func() error { return f.Interface.Update(ctx, record) }
	if record.HolderIdentity == f.Identity() {
		return f.renew(write)
	}
	if !f.lose() {
		// There is nothing to give up, and the lease may be another's.
		return nil
	}
	return write()
}

func (f *Fence) renew(write func() error) error {
	f.mutex.Lock()
	lost := f.lost
	f.mutex.Unlock()
	if lost {
		return ErrLost
	}
	// Others count from when they see the write, which is no earlier than this.
	sent := time.Now()
	if err := write(); err != nil {
		return err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.until = sent.Add(f.safeFor)
	f.wakeWaiters()
	return nil
}

// lose reports whether the lease was this replica's until now.
func (f *Fence) lose() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.lost || f.until.IsZero() {
		return false
	}
	f.lost = true
	f.wakeWaiters()
	return true
}

func (f *Fence) wakeWaiters() {
	close(f.changed)
	f.changed = make(chan struct{})
}

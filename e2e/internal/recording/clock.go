package recording

import (
	"sync"
	"time"
)

// settableClock stands at the time that it was last given, until it is told to run. Status holds digests of a stack's
// times, so a request must be replayed at the very millisecond at which it was recorded.
type settableClock struct {
	mutex   sync.Mutex
	at      time.Time
	running bool
	// lead keeps a running clock from going backwards on a machine whose time is before the recording's.
	lead time.Duration
}

func (c *settableClock) set(at time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.at = at
}

func (c *settableClock) run() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.running = true
	c.lead = max(time.Until(c.at), 0)
}

// Now implements clock.PassiveClock.
func (c *settableClock) Now() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.running {
		return time.Now().Add(c.lead)
	}
	return c.at
}

// Since implements clock.PassiveClock.
func (c *settableClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Package lanes runs jobs on a few goroutines, fairly between tenants.
package lanes

import (
	"container/list"
	"context"
	"sync"
)

// backgroundEvery is how many turns hold one for background work.
const backgroundEvery = 10

// Job is a piece of work. Jobs with the same ID never run at the same time.
type Job struct {
	ID, Tenant string
	Background bool
	Run        func(ctx context.Context)
}

type ticket struct {
	Job
	place *list.Element // nil while an earlier job with this ID is running
}

// Lanes is a queue with its own workers, which exist only while there is work.
type Lanes struct {
	ctx   context.Context
	width int
	share int
	spawn func(func())

	mu                     sync.Mutex
	queued                 map[string]*ticket
	running                map[string]bool
	busy                   map[string]int // running jobs, by tenant
	foreground, background rota
	workers, turns         int
}

// New returns lanes that run up to width jobs at once until ctx ends, and up to
// share of them for one tenant. Workers are started through spawn.
func New(ctx context.Context, width, share int, spawn func(func())) *Lanes {
	return &Lanes{
		ctx: ctx, width: width, share: share, spawn: spawn,
		queued: map[string]*ticket{}, running: map[string]bool{}, busy: map[string]int{},
	}
}

// Schedule queues a job. If its ID is already queued, the new Run takes the old
// one's place, and moves to the foreground if either was there.
func (l *Lanes) Schedule(job Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.queued[job.ID]; t != nil {
		t.Run = job.Run
		if t.Background && !job.Background {
			l.promote(t)
		}
		return
	}
	t := &ticket{Job: job}
	l.queued[job.ID] = t
	if l.running[job.ID] {
		return
	}
	l.enqueue(t)
	if l.workers < l.width {
		l.workers++
		l.spawn(l.work)
	}
}

// Backlog reports whether foreground jobs are waiting for a lane.
func (l *Lanes) Backlog() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.foreground.empty()
}

func (l *Lanes) promote(t *ticket) {
	t.Background = false
	if t.place != nil {
		l.background.remove(t)
		l.foreground.add(t)
	}
}

func (l *Lanes) enqueue(t *ticket) {
	if t.Background {
		l.background.add(t)
	} else {
		l.foreground.add(t)
	}
}

func (l *Lanes) work() {
	for t := l.next(nil); t != nil; t = l.next(t) {
		t.Run(l.ctx)
	}
}

// next finishes one job and takes another. It returns nil to end the worker.
func (l *Lanes) next(done *ticket) *ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	if done != nil {
		delete(l.running, done.ID)
		if l.busy[done.Tenant]--; l.busy[done.Tenant] == 0 {
			delete(l.busy, done.Tenant)
		}
		if held := l.queued[done.ID]; held != nil {
			l.enqueue(held)
		}
	}
	t := l.take()
	if t == nil {
		l.workers--
		return nil
	}
	l.turns++
	delete(l.queued, t.ID)
	l.running[t.ID] = true
	l.busy[t.Tenant]++
	return t
}

// take returns nil if no job may begin.
func (l *Lanes) take() *ticket {
	if l.ctx.Err() != nil {
		return nil
	}
	first, second := &l.foreground, &l.background
	if (l.turns+1)%backgroundEvery == 0 {
		first, second = second, first
	}
	hasRoom := func(tenant string) bool { return l.busy[tenant] < l.share }
	if t := first.take(hasRoom); t != nil {
		return t
	}
	return second.take(hasRoom)
}

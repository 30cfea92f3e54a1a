package cfn

import (
	"slices"

	"github.com/cairn-operator/cairn/cfn/internal/limiter"
	"github.com/cairn-operator/cairn/internal/lanes"
)

const minLanes, maxLanes = 4, 16

// controlShare is Cloud Control's rate for each call a second of CloudFormation's. By default that is a third of the 30 that AWS is
// reported to allow, which other tools in the account share.
const controlShare = 2.5

type location struct{ accountID, region string }

// shared is what the sessions of one AWS account and region have in common.
type shared struct {
	location
	pool    *Pool
	limiter *limiter.Limiter
	lanes   *lanes.Lanes
	ledger  ledger
	// AWS counts the calls to Cloud Control and to the resources' own services apart, so their throttling must not slow CloudFormation's.
	controlLimiter, serviceLimiter *limiter.Limiter

	// Pool.mu guards the rest.
	links []*link // the one that last worked for the view comes first
	jobs  int     // running
	// view starts on first use. One that stops is replaced by one that has not started.
	view *view
}

func newShared(p *Pool, at location) *shared {
	share := maxLanes
	if p.opts.QPS > 0 {
		share = int(min(max(p.opts.QPS/2, minLanes), maxLanes))
	}
	sh := &shared{
		location:       at,
		pool:           p,
		limiter:        limiter.New(p.opts.Clock, p.opts.QPS, p.opts.MinPoll),
		controlLimiter: limiter.New(p.opts.Clock, controlShare*p.opts.QPS, p.opts.MinPoll),
		serviceLimiter: limiter.New(p.opts.Clock, p.opts.QPS, p.opts.MinPoll),
		// One more than a tenant may fill, so that its slow calls leave room for others.
		lanes: lanes.New(p.ctx, share+1, share, p.spawn),
	}
	sh.view = newView(sh)
	return sh
}

// sharedIn needs Pool.mu.
func (p *Pool) sharedIn(at location) *shared {
	if p.shared[at] == nil {
		p.shared[at] = newShared(p, at)
	}
	return p.shared[at]
}

// addLink needs Pool.mu.
func (sh *shared) addLink(l *link) {
	sh.links = append(sh.links, l)
	sh.view.credentialsChanged()
}

// removeLink needs Pool.mu.
func (sh *shared) removeLink(l *link) {
	sh.links = slices.DeleteFunc(sh.links, func(other *link) bool { return other == l })
	if len(sh.links) > 0 {
		sh.view.credentialsChanged()
		return
	}
	sh.stopView()
	sh.dropIfUnused()
}

// stopView needs Pool.mu.
func (sh *shared) stopView() {
	sh.view.stop()
	sh.view = newView(sh)
	if observer, ok := sh.pool.opts.Observer.(ForgettingObserver); ok {
		observer.Forget(sh.accountID, sh.region)
	}
}

// dropIfUnused needs Pool.mu. It waits for running jobs, because new lanes could run a job beside one with the same ID.
func (sh *shared) dropIfUnused() {
	if len(sh.links) == 0 && sh.jobs == 0 {
		delete(sh.pool.shared, sh.location)
	}
}

// beginJob reports whether a link may still run a job. If so, endJob must follow.
func (sh *shared) beginJob(l *link) bool {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	if l.closed() {
		return false
	}
	sh.jobs++
	return true
}

func (sh *shared) endJob() {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	sh.jobs--
	sh.dropIfUnused()
}

// currentView returns the view without starting it.
func (sh *shared) currentView() *view {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	return sh.view
}

// stopIfUnused stops a view that nobody has used since the last time that this was asked, unless Options.InUse wants it.
func (sh *shared) stopIfUnused(v *view) {
	if v.used.Swap(false) || sh.pool.opts.InUse(sh.accountID, sh.region) {
		return
	}
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	if sh.view == v && !v.used.Load() {
		sh.stopView()
	}
}

// nextReader returns the first link that has not been tried, or nil.
func (sh *shared) nextReader(tried []*link) *link {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	for _, l := range sh.links {
		if !slices.Contains(tried, l) {
			return l
		}
	}
	return nil
}

// prefer makes a link the first that the view reads with.
func (sh *shared) prefer(l *link) {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	if i := slices.Index(sh.links, l); i > 0 {
		sh.links = slices.Concat([]*link{l}, sh.links[:i], sh.links[i+1:])
	}
}

func (sh *shared) throttled() {
	sh.pool.mu.Lock()
	defer sh.pool.mu.Unlock()
	if len(sh.links) > 0 { // or a late answer would bring back what the observer has forgotten
		sh.pool.opts.Observer.Throttled(sh.accountID, sh.region)
	}
}

package blueprint

import (
	"cmp"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
)

const defaultConcurrentUpdates = 3

// facts are all that a rollout goes by. Only admitted is lost in a restart.
type facts struct {
	revision  string
	rules     *resolve.Rollout
	instances []*v1alpha1.Resource
	// waves holds each namespace's wave, counting from 0.
	waves  map[string]int
	atOnce int
	// doubtful is true for a revision that AWS may refuse. It goes to one instance at a time, until one is Ready on it.
	doubtful bool
	// halted gives no turns, as a pause does.
	halted bool
	// admitted had their turns before. They come first, since they may be about to use them.
	admitted []resolve.ID
}

// rollout is how far a Blueprint's instances have followed its revision, and who goes next.
type rollout struct {
	facts
	// standings are by wave, and then in the order of the instances.
	standings []*standing
	// wave is the first that is held, or else the number of waves.
	wave int
	// stopped is true if nobody may have a turn, and finished if nobody is left to wait for.
	stopped, finished bool
	// turns are the instances that may take the revision now.
	turns []resolve.ID
}

// nextForRollout lets instances follow wave by wave and a few at a time, and none once any has failed.
func nextForRollout(f facts) rollout {
	r := rollout{facts: f, wave: f.rules.Waves(), stopped: f.halted || f.rules.IsPaused(), finished: true}
	for _, instance := range f.instances {
		s := standingOf(instance, f.revision)
		s.Resource, s.wave = instance, f.waves[instance.Namespace]
		if f.rules.PassesOver(instance.Namespace) && (s.holdsWave || s.busy) {
			s.state, s.holdsWave = v1alpha1.PendingPassedOver, false
		}
		if s.holdsWave {
			r.wave = min(r.wave, s.wave)
		}
		switch s.state {
		case v1alpha1.PendingFailed:
			r.stopped, r.finished = true, false
		case v1alpha1.PendingTurn, v1alpha1.PendingUpdating:
			r.finished = false
		default:
		}
		r.standings = append(r.standings, &s)
	}
	slices.SortStableFunc(r.standings, func(a, b *standing) int { return cmp.Compare(a.wave, b.wave) })
	if r.finished {
		r.wave = f.rules.Waves()
	}
	if f.doubtful && !slices.ContainsFunc(r.standings, func(s *standing) bool { return s.proves }) {
		r.atOnce = 1
	}
	// Those that are passed over queue by themselves, since they might never give a turn back.
	passedOver := func(s *standing) bool { return s.state == v1alpha1.PendingPassedOver }
	r.giveTurns(r.where(passedOver))
	r.giveTurns(r.where(func(s *standing) bool { return !passedOver(s) }))
	for _, s := range r.in(v1alpha1.PendingTurn) {
		s.state = r.waitOf(s)
	}
	return r
}

func (r *rollout) giveTurns(queue []*standing) {
	free := r.atOnce
	for _, s := range queue {
		if s.busy {
			free--
		}
	}
	queue = slices.DeleteFunc(queue, func(s *standing) bool { return !s.wantsTurn || s.wave > r.wave || r.stopped })
	slices.SortStableFunc(queue, func(a, b *standing) int { return cmp.Compare(r.rank(a), r.rank(b)) })
	for _, s := range queue {
		if !s.busy && free > 0 {
			s.busy, free = true, free-1
		}
		if s.busy {
			r.turns = append(r.turns, resolve.IDOf(s.Resource))
		}
	}
}

func (r *rollout) rank(s *standing) int {
	switch follows := s.Status.Blueprint; {
	case slices.Contains(r.admitted, resolve.IDOf(s.Resource)):
		return 0
	case follows.Revision != follows.AppliedRevision:
		// It has had a turn that it could not use, or the last revision left it stuck and this one may be the fix.
		return 1
	default:
		return 2
	}
}

// waitOf says what an instance that wants a turn is waiting for.
func (r *rollout) waitOf(s *standing) v1alpha1.PendingState {
	switch {
	case s.busy:
		return v1alpha1.PendingUpdating
	case r.rules.IsPaused():
		return v1alpha1.PendingPaused
	case s.wave > r.wave:
		return v1alpha1.PendingWave
	default:
		return v1alpha1.PendingTurn
	}
}

func (r *rollout) where(test func(*standing) bool) []*standing {
	return slices.DeleteFunc(slices.Clone(r.standings), func(s *standing) bool { return !test(s) })
}

func (r *rollout) in(state v1alpha1.PendingState) []*standing {
	return r.where(func(s *standing) bool { return s.state == state })
}

package blueprint

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

// member is one instance of a fleet, in a namespace of its own. Its status is made from what is true of it.
type member struct {
	name             string
	wave             int
	follows, applied string
	// settling and prior are as in status.blueprint.
	settling bool
	prior    string
	reason   string
	// doomed fails every update, whatever the revision.
	doomed, suspended, needsApproval bool
}

func (m *member) object() *v1alpha1.Resource {
	object := &v1alpha1.Resource{ObjectMeta: metav1.ObjectMeta{Namespace: m.name, Name: "x"}, Status: v1alpha1.ResourceStatus{
		Blueprint:  &v1alpha1.InstanceStatus{Revision: m.follows, AppliedRevision: m.applied, Settling: m.settling, PriorReason: m.prior},
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: m.reason, Message: "why"}},
	}}
	switch m.reason {
	case v1alpha1.ReasonUpdating:
		object.Status.Operation = &v1alpha1.Operation{}
	case v1alpha1.ReasonUpdateFailed:
		object.Status.Failure = &v1alpha1.Failure{Reason: m.reason}
	case v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonNotAllowed:
		object.Status.Conditions = append(object.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: "True"})
	}
	return object
}

// take uses a turn.
func (m *member) take(revision string) {
	if !m.settling && m.reason == v1alpha1.ReasonUpdateFailed {
		m.prior = m.reason
	}
	m.follows, m.settling, m.reason = revision, true, v1alpha1.ReasonUpdating
	if m.suspended {
		m.reason = v1alpha1.ReasonSuspended
	} else if m.needsApproval {
		m.reason = v1alpha1.ReasonAwaitingApproval
	}
}

// end ends an update.
func (m *member) end(works bool) {
	if m.reason = v1alpha1.ReasonUpdateFailed; works && !m.doomed {
		m.applied, m.settling, m.prior, m.reason = m.follows, false, "", v1alpha1.ReasonAvailable
	}
}

// fleet is a Blueprint with two waves and the rest.
type fleet struct {
	t        *testing.T
	members  []*member
	spec     v1alpha1.Rollout
	revision string
	atOnce   int
	admitted []resolve.ID
}

// newFleet has a member in each of the given waves, named a, b and so on. All are Ready on the revision old.
func newFleet(t *testing.T, waves ...int) *fleet {
	f := &fleet{t: t, revision: "new", atOnce: 3, spec: v1alpha1.Rollout{Waves: make([]metav1.LabelSelector, 2)}}
	for i, wave := range waves {
		f.members = append(f.members, &member{
			name: string(rune('a' + i)), wave: wave, follows: "old", applied: "old", reason: v1alpha1.ReasonAvailable,
		})
	}
	return f
}

func (f *fleet) decide() (turns []string, status v1alpha1.BlueprintStatus, outcome *report.Outcome) {
	rules, err := resolve.ReadRollout(&v1alpha1.Blueprint{Spec: v1alpha1.BlueprintSpec{Rollout: &f.spec}})
	require.NoError(f.t, err)
	given := facts{revision: f.revision, rules: rules, waves: map[string]int{}, atOnce: f.atOnce, admitted: f.admitted}
	for _, m := range f.members {
		given.instances, given.waves[m.name] = append(given.instances, m.object()), m.wave
	}
	r := nextForRollout(given)
	f.admitted, status.StableRevision = r.turns, "old"
	r.describe(&status)
	for _, id := range r.turns {
		turns = append(turns, id.Namespace)
	}
	return turns, status, r.outcome("Inbox", status)
}

func TestWhatHoldsTheNextWave(t *testing.T) {
	const failed, waits = v1alpha1.ReasonUpdateFailed, v1alpha1.ReasonWaitingForReference
	const rolling, stopped = v1alpha1.ReasonRollingOut, v1alpha1.ReasonRolloutFailed
	for name, c := range map[string]struct {
		follows, applied, prior, reason string
		state                           v1alpha1.PendingState
		holds                           bool
		says                            string
	}{
		"updating":                       {"new", "old", "", v1alpha1.ReasonUpdating, v1alpha1.PendingUpdating, true, rolling},
		"failed":                         {"new", "old", "", failed, v1alpha1.PendingFailed, true, stopped},
		"failed after it only waited":    {"new", "old", waits, failed, v1alpha1.PendingFailed, true, stopped},
		"refused since it took it":       {"new", "old", "", v1alpha1.ReasonInvalidSpec, v1alpha1.PendingNotReady, true, stopped},
		"waiting since it took it":       {"new", "old", "", waits, v1alpha1.PendingNotReady, true, rolling},
		"running it, but not Ready":      {"new", "new", "", waits, v1alpha1.PendingNotReady, true, rolling},
		"refused since the one before":   {"bad", "old", "", v1alpha1.ReasonNotAllowed, v1alpha1.PendingNotReady, true, rolling},
		"suspended":                      {"new", "old", "", v1alpha1.ReasonSuspended, v1alpha1.PendingSuspended, false, rolling},
		"awaiting approval":              {"new", "old", "", v1alpha1.ReasonAwaitingApproval, v1alpha1.PendingApproval, false, rolling},
		"failing as before":              {"new", "old", failed, failed, v1alpha1.PendingAlreadyFailing, false, rolling},
		"waiting as before":              {"new", "old", waits, waits, v1alpha1.PendingAlreadyFailing, false, rolling},
		"trying it, after it had failed": {"new", "old", failed, v1alpha1.ReasonUpdating, v1alpha1.PendingUpdating, false, rolling},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, 0, 1)
			*f.members[0] = member{name: "a", follows: c.follows, applied: c.applied, settling: true, prior: c.prior, reason: c.reason}
			turns, status, outcome := f.decide()
			assert.Equal(t, c.state, status.Pending[slices.IndexFunc(status.Pending, func(p v1alpha1.PendingInstances) bool {
				return p.Instances[0] == "a/x"
			})].State)
			assert.Equal(t, c.says, outcome.Reason)
			if !c.holds {
				assert.Equal(t, []string{"b"}, turns)
				assert.Equal(t, v1alpha1.WaveUnproven, status.Waves[0].State)
				assert.Contains(t, outcome.Message, "Nothing proved the revision in wave 1")
				return
			}
			assert.Empty(t, turns)
			f.spec.PassOver = []string{"a"}
			turns, _, _ = f.decide()
			assert.Equal(t, []string{"b"}, turns, "the platform has a way on")
		})
	}
}

func TestATeamCannotHideAFailureBySuspendingOrRetrying(t *testing.T) {
	for _, reason := range []string{v1alpha1.ReasonSuspended, v1alpha1.ReasonUpdating} {
		decide := func(inputs, prior string) (rollout, *report.Outcome) {
			failed := (&member{name: "a", follows: "new", applied: "old", settling: true, prior: prior, reason: reason}).object()
			failed.Status.Failure = &v1alpha1.Failure{Reason: v1alpha1.ReasonUpdateFailed, Message: "Queue: no", Inputs: inputs}
			if operation := failed.Status.Operation; operation != nil {
				operation.Inputs = "changed"
			}
			next := (&member{name: "b", follows: "old", applied: "old", reason: v1alpha1.ReasonAvailable}).object()
			r := nextForRollout(facts{revision: "new", instances: []*v1alpha1.Resource{failed, next}, atOnce: 3})
			return r, r.outcome("Inbox", v1alpha1.BlueprintStatus{})
		}
		r, outcome := decide("these", "")
		assert.Empty(t, r.turns, reason)
		assert.Contains(t, outcome.Message, "The rollout stopped at a/x: Queue: no", reason)

		r, _ = decide("", "")
		assert.Len(t, r.turns, 1, "%s: the failure was an earlier revision's", reason)

		r, _ = decide("these", v1alpha1.ReasonUpdateFailed)
		assert.Len(t, r.in(v1alpha1.PendingAlreadyFailing), 1, "%s: it was failing before", reason)
	}
}

func TestAPauseIsReadyOnceTheUpdatesUnderWayHaveEnded(t *testing.T) {
	f := newFleet(t, 0, 0, 2)
	f.decide()
	f.members[0].take("new")
	f.spec.Paused = true
	turns, _, outcome := f.decide()
	assert.Empty(t, turns, "b had a turn, and had not used it")
	assert.Equal(t, v1alpha1.ReasonRollingOut, outcome.Reason)

	f.members[0].end(true)
	_, status, outcome := f.decide()
	assert.Equal(t, report.Ready(v1alpha1.ReasonRolloutPaused, "1 of 3 instances run revision new (2 on old), in wave 1 of 3. "+
		"The rollout is paused. 2 waiting for the pause to end"), outcome)
	assert.Equal(t, v1alpha1.BlueprintStatus{
		Instances: 3, Updated: 1, StableRevision: "old", Wave: 1,
		Running: []v1alpha1.RevisionCount{{Revision: "old", Count: 2}, {Revision: "new", Count: 1}},
		Pending: []v1alpha1.PendingInstances{{State: v1alpha1.PendingPaused, Count: 2, Instances: []string{"b/x", "c/x"}}},
		Waves: []v1alpha1.WaveStatus{
			{State: v1alpha1.WaveStopped, Instances: 2, Updated: 1}, {State: v1alpha1.WaveWaiting}, {State: v1alpha1.WaveWaiting, Instances: 1},
		},
	}, status)
}

func TestStatusStaysWithinItsBounds(t *testing.T) {
	f := newFleet(t, make([]int, 25)...)
	for _, m := range f.members {
		m.follows, m.applied = m.name, m.name
	}
	_, status, _ := f.decide()
	require.Len(t, status.Running, limits.Revisions)
	assert.Equal(t, v1alpha1.RevisionCount{Revision: "other", Count: 10}, status.Running[limits.Revisions-1])
	assert.EqualValues(t, 22, status.Pending[1].Count)
	assert.Len(t, status.Pending[1].Instances, maxNamed)
}

// The checks go by what is true of the members, which the decision never sees.
func TestRandomRolloutsKeepTheirOrderAndLimitAndFinish(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := newFleet(t, make([]int, 1+random.IntN(12))...)
		f.atOnce = 1 + random.IntN(3)
		for _, m := range f.members {
			m.wave, m.suspended, m.needsApproval = random.IntN(3), random.IntN(8) == 0, random.IntN(8) == 0
			if m.doomed = random.IntN(6) == 0; m.doomed {
				m.reason = v1alpha1.ReasonUpdateFailed
			}
		}
		bad := map[string]bool{}
		edit := func(isBad bool) {
			f.revision, f.admitted = fmt.Sprint("r", len(bad)), nil
			bad[f.revision] = isBad
		}
		step := func() *report.Outcome {
			turns, status, outcome := f.decide()
			f.check(seed, turns, status, outcome)
			for _, m := range f.members {
				switch {
				case random.IntN(2) == 0:
				case m.reason == v1alpha1.ReasonUpdating:
					m.end(!bad[m.follows] || random.IntN(3) == 0)
				case slices.Contains(turns, m.name):
					m.take(f.revision)
				}
			}
			return outcome
		}
		edit(random.IntN(2) == 0)
		for range 60 {
			switch random.IntN(12) {
			case 0:
				edit(random.IntN(2) == 0)
			case 1:
				f.spec.Paused = !f.spec.Paused
			case 2:
				f.members[random.IntN(len(f.members))].wave = random.IntN(3)
			case 3:
				// A restart.
				f.admitted = nil
			}
			step()
		}
		f.spec.Paused = false
		edit(false)
		for steps := 0; !step().IsReady(); steps++ {
			require.Less(t, steps, 500, "seed %d: a good revision never finishes", seed)
		}
		for _, m := range f.members {
			require.True(t, m.applied == f.revision || m.isExcused(), "seed %d: %+v is left behind", seed, m)
		}
	}
}

func (m *member) isExcused() bool { return m.doomed || m.suspended || m.needsApproval }

func (f *fleet) check(seed uint64, turns []string, status v1alpha1.BlueprintStatus, outcome *report.Outcome) {
	busy, updated, failed, firstUnready := 0, 0, false, len(status.Waves)
	for _, m := range f.members {
		if m.reason == v1alpha1.ReasonUpdating || slices.Contains(turns, m.name) {
			busy++
		}
		if m.applied == f.revision {
			updated++
		} else if !m.isExcused() {
			firstUnready = min(firstUnready, m.wave)
			failed = failed || m.follows == f.revision && m.reason == v1alpha1.ReasonUpdateFailed
		}
	}
	require.LessOrEqual(f.t, busy, f.atOnce, "seed %d", seed)
	require.EqualValues(f.t, updated, status.Updated, "seed %d", seed)
	require.Equal(f.t, failed, outcome.IsStalled(), "seed %d: %s", seed, outcome.Message)
	require.False(f.t, len(turns) > 0 && (failed || f.spec.Paused), "seed %d: %v have turns", seed, turns)
	for _, m := range f.members {
		require.False(f.t, slices.Contains(turns, m.name) && m.wave > firstUnready, "seed %d: %s is ahead of its wave", seed, m.name)
	}
}

package blueprint

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/internal/resolve"
)

func TestRolloutAdmitsAFewAndStopsAtAFailure(t *testing.T) {
	instance := func(revision, applied, reason string) *v1alpha1.Resource {
		object := &v1alpha1.Resource{Status: v1alpha1.ResourceStatus{
			Blueprint:  &v1alpha1.InstanceStatus{Revision: revision, AppliedRevision: applied},
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}},
		}}
		if reason == v1alpha1.ReasonUpdateFailed {
			object.Status.Failure = &v1alpha1.Failure{Reason: reason}
		}
		return object
	}
	stuck := instance("bad", "old", v1alpha1.ReasonUpdateFailed)
	instances := []*v1alpha1.Resource{
		instance("old", "old", v1alpha1.ReasonAvailable), instance("old", "old", v1alpha1.ReasonAvailable), stuck,
		instance("new", "new", v1alpha1.ReasonAvailable), instance("new", "old", v1alpha1.ReasonUpdating),
		instance("new", "old", v1alpha1.ReasonAwaitingApproval), instance("new", "", v1alpha1.ReasonCreateFailed),
		instance("old", "old", v1alpha1.ReasonNotAllowed),
	}
	for i, instance := range instances {
		instance.Name = fmt.Sprint(i)
	}
	r := nextForRollout(facts{revision: "new", instances: instances, atOnce: 3})
	assert.Equal(t, []resolve.ID{resolve.IDOf(stuck), resolve.IDOf(instances[0])}, r.turns)
	var states []v1alpha1.PendingState
	for _, s := range r.standings {
		states = append(states, s.state)
	}
	assert.Equal(t, []v1alpha1.PendingState{
		v1alpha1.PendingUpdating, v1alpha1.PendingTurn, v1alpha1.PendingUpdating, "", v1alpha1.PendingUpdating,
		v1alpha1.PendingApproval, v1alpha1.PendingCreation, v1alpha1.PendingAlreadyFailing,
	}, states)

	r = nextForRollout(facts{revision: "new", instances: append(instances, instance("new", "old", v1alpha1.ReasonUpdateFailed)), atOnce: 3})
	assert.Empty(t, r.turns)
	assert.Len(t, r.in(v1alpha1.PendingFailed), 1)
}

func TestAnEditReachesThreeAtATimeAlsoAfterARestartOrARecreation(t *testing.T) {
	for name, edit := range map[string]func(*scene){
		"edited":    func(s *scene) { s.edit(delay, owner) },
		"recreated": func(s *scene) { s.recreate(delay, owner) },
	} {
		t.Run(name, func(t *testing.T) {
			s := served(t, 5, delay)
			edit(s)
			assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason)
			assert.Equal(t, []string{"a", "b", "c"}, s.turns())

			s.take("a", v1alpha1.ReasonUpdating)
			s.take("b", v1alpha1.ReasonWaitingForAWS)
			s.restart()
			s.sync()
			assert.Equal(t, []string{"c"}, s.turns())

			s.finish("a")
			assert.Contains(t, s.sync().Message, "1 of 5 instances")
			assert.Equal(t, []string{"c", "d"}, s.turns())

			for instance := range s.etcd {
				s.finish(instance)
			}
			assert.True(t, s.sync().IsReady())
			assert.Len(t, s.blueprint.Status.Revisions, 1)
		})
	}
}

func TestATurnIsKeptWhenAnEarlierNameComesToWantOne(t *testing.T) {
	s := served(t, 3, delay)
	s.blueprint.Spec.MaxConcurrentUpdates = 1
	s.setReason("a", v1alpha1.ReasonNotAllowed)
	s.edit(delay, owner)
	s.sync()
	assert.Equal(t, []string{"b"}, s.turns())

	s.setReason("a", v1alpha1.ReasonAvailable)
	s.sync()
	assert.Equal(t, []string{"b"}, s.turns(), "b may be using its turn at this moment")
}

func TestInstancesThatWaitedTogetherTakeTurnsAgain(t *testing.T) {
	s := served(t, 3, delay)
	s.blueprint.Spec.MaxConcurrentUpdates = 1
	s.edit(delay, owner)
	for _, name := range []string{"a", "b", "c"} {
		s.sync()
		assert.Equal(t, []string{name}, s.turns(), "one that waits for something else holds nobody up")
		s.take(name, v1alpha1.ReasonWaitingForReference)
	}
	s.sync()
	for _, name := range []string{"a", "b", "c"} {
		s.setReason(name, v1alpha1.ReasonWaitingForTurn)
	}
	assert.Equal(t, v1alpha1.ReasonRollingOut, s.sync().Reason)
	assert.Equal(t, []string{"a"}, s.turns())

	s.take("a", v1alpha1.ReasonUpdateFailed)
	s.sync()
	assert.Empty(t, s.turns())
}

func TestAFailureStopsTheRolloutAndTheFixGoesToItFirst(t *testing.T) {
	s := served(t, 3, delay)
	s.blueprint.Spec.MaxConcurrentUpdates = 1
	s.edit(delay, owner)
	s.sync()
	s.take("c", v1alpha1.ReasonUpdateFailed)
	assert.Equal(t, v1alpha1.ReasonRolloutFailed, s.sync().Reason)
	assert.Empty(t, s.turns())

	retrying := s.statuses["c"]
	retrying.Operation = &v1alpha1.Operation{Inputs: retrying.Failure.Inputs}
	s.statuses["c"] = retrying
	s.setReason("c", v1alpha1.ReasonUpdating)
	assert.Equal(t, v1alpha1.ReasonRolloutFailed, s.sync().Reason, "a retry is no recovery")

	s.edit(owner)
	s.sync()
	assert.Equal(t, []string{"c"}, s.turns())
}

func TestOnlyAnInstanceWhoseStackRunsTheRevisionCountsAsUpdated(t *testing.T) {
	s := served(t, 5, delay)
	s.edit(delay, owner)
	s.sync()
	s.finish("a")
	s.finish("b")
	s.setReason("b", v1alpha1.ReasonInvalidSpec)
	s.take("c", v1alpha1.ReasonAwaitingApproval)
	s.take("d", v1alpha1.ReasonAvailable)
	s.statuses["e"] = v1alpha1.ResourceStatus{Blueprint: &v1alpha1.InstanceStatus{Revision: s.blueprint.Status.Revision}}
	assert.Regexp(t, `^2 of 5 instances .* \(2 on \w+\)\. 1 updating \(shop/d\); 1 with troubles of their own \(shop/b\); `+
		`1 awaiting approval \(shop/c\); 1 not created yet$`, s.sync().Message)
	assert.EqualValues(t, 2, s.blueprint.Status.Updated)
	assert.EqualValues(t, 5, s.blueprint.Status.Instances)
}

func TestStatusKeepsTheNewestRevisionsThatAreFollowed(t *testing.T) {
	s := served(t, limits.KeptRevisions+1, delay)
	var revisions, kept []string
	for i := range limits.KeptRevisions + 1 {
		s.finish(string(rune('a' + i)))
		s.edit(fmt.Sprintf("Delay: {Type: String, Default: v%d}", i))
		s.sync()
		revisions = append(revisions, s.blueprint.Status.Revision)
	}
	for _, revision := range s.blueprint.Status.Revisions {
		kept = append(kept, revision.ID)
	}
	assert.Equal(t, revisions[1:], kept)
}

func TestARolloutRefusesAnEditRatherThanDropARevisionThatIsNeeded(t *testing.T) {
	s := served(t, limits.KeptRevisions, delay)
	s.blueprint.Spec.Rollout = &v1alpha1.Rollout{Paused: true}
	edit := func(i int) string {
		s.edit(fmt.Sprintf("Delay: {Type: String, Default: v%d}", i))
		return s.sync().Reason
	}
	first := s.blueprint.Status.Revision
	for i := range 3 * limits.KeptRevisions {
		require.Equal(t, v1alpha1.ReasonRolloutPaused, edit(100+i))
	}
	assert.Len(t, s.blueprint.Status.Revisions, 3, "what they run, the latest and the one before it")
	assert.Equal(t, first, s.blueprint.Status.StableRevision)

	for i := range limits.KeptRevisions - 1 {
		require.Equal(t, v1alpha1.ReasonRolloutPaused, edit(i))
		s.finish(string(rune('a' + i)))
	}
	assert.Equal(t, v1alpha1.ReasonInvalidSpec, edit(50))
	for name, status := range s.statuses {
		assert.Contains(t, s.find().Revisions, status.Blueprint.AppliedRevision, name)
	}
	s.blueprint.Spec.Rollout.PassOver = []string{"shop"}
	assert.Equal(t, v1alpha1.ReasonAvailable, edit(50))
	assert.Len(t, s.blueprint.Status.Revisions, limits.KeptRevisions)
}

func TestARefusedEditDoesNotLetTheRevisionBeforeItGoOn(t *testing.T) {
	for name, spoil := range map[string]func(*v1alpha1.BlueprintSpec){
		"its template": func(spec *v1alpha1.BlueprintSpec) { spec.Template = "[" },
		"a wave": func(spec *v1alpha1.BlueprintSpec) {
			spec.Rollout.Waves = []metav1.LabelSelector{{MatchLabels: map[string]string{"no good": ""}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := served(t, 2, delay)
			s.blueprint.Spec.Rollout = &v1alpha1.Rollout{Paused: true}
			s.edit(delay, owner)
			s.sync()
			s.blueprint.Spec.Rollout = &v1alpha1.Rollout{}
			spoil(&s.blueprint.Spec)
			outcome := s.sync()
			assert.Equal(t, v1alpha1.ReasonInvalidSpec, outcome.Reason)
			assert.Contains(t, outcome.Message, "its rollout waits until this is mended")
			assert.Empty(t, s.turns())
		})
	}
}

func TestABlueprintThatIsMadePausedServesItsKind(t *testing.T) {
	s := newScene(t, "Inbox", delay)
	s.blueprint.Spec.Rollout = &v1alpha1.Rollout{Paused: true}
	assert.Equal(t, v1alpha1.ReasonAvailable, s.sync().Reason)
	assert.Equal(t, s.blueprint.Status.Revision, s.find().Stable)
}

package upgrade

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/e2e/internal/recording"
)

// Nothing prompts the operator here. It must find out by itself that the request never arrived.
func (s *site) testUnsentUpdateIsSent(t *testing.T) {
	unsent := s.object(t, recording.InFlight, "unsent")
	require.NotNil(t, unsent.Status.Operation)
	s.in(t, recording.InFlight).WaitReady(queue, unsent.Name)
	assert.Equal(t, []string{"UpdateStack"}, s.env.WritesTo(unsent))
	assert.Equal(t, "7", s.property(t, unsent, "DelaySeconds"))
}

func (s *site) testOperationsFinish(t *testing.T) {
	e := s.in(t, recording.InFlight)
	for _, name := range []string{"creating", "updating", "deleting"} {
		object := s.object(t, recording.InFlight, name)
		require.True(t, s.stack(object).InProgress(), name)
		s.pass(t, object)
		s.cloud.Finish[object.Status.Stack.Name]()
		if object.DeletionTimestamp != nil {
			e.WaitGone(queue, name)
			assert.Zero(t, s.stack(object), name)
		} else {
			finished := e.WaitReady(queue, name)
			assert.Equal(t, "7", s.property(t, object, "DelaySeconds"), name)
			assert.Equal(t, s.stack(object).Resources["Main"], e.ConfigMap(name + "-sqsqueue")["QUEUE_URL"], name)
			assert.Equal(t, object.Status.Stack.ID, finished.Status.Stack.ID, name)
		}
		assert.Empty(t, s.env.WritesTo(object), name)
	}
}

// Every update is held, and they are let go one at a time, so that an instance which starts early shows.
func (s *site) testRolloutFinishes(t *testing.T) {
	e := s.in(t, recording.Rollout)
	blueprint := e.Blueprint("fleet")
	limit := int(blueprint.Spec.MaxConcurrentUpdates)
	instances := s.where(func(object *v1alpha1.Resource) bool { return object.Namespace == recording.Rollout })

	var behind, waiting []*v1alpha1.Resource
	for _, instance := range instances {
		if instance.Status.Blueprint.AppliedRevision == blueprint.Status.Revision {
			continue
		}
		behind = append(behind, instance)
		if instance.Status.Operation == nil {
			name := instance.Status.Stack.Name
			waiting = append(waiting, instance)
			s.cloud.Finish[name] = s.cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack|ExecuteChangeSet", Stack: name})
		}
	}
	require.Greater(t, len(waiting), limit)

	running := func() []*v1alpha1.Resource {
		return slices.DeleteFunc(slices.Clone(behind), func(instance *v1alpha1.Resource) bool { return !s.stack(instance).InProgress() })
	}
	for len(behind) > 0 {
		e.Eventually("the next instance to take its turn", func() bool { return len(running()) >= min(limit, len(behind)) })
		s.pass(t, behind...)
		require.LessOrEqual(t, len(running()), limit, "instances that are updated at once")
		next := running()[0]
		s.cloud.Finish[next.Status.Stack.Name]()
		behind = slices.DeleteFunc(behind, func(instance *v1alpha1.Resource) bool { return instance == next })
	}

	e.WaitReady(v1alpha1.KindBlueprint, blueprint.Name)
	for _, instance := range instances {
		assert.Equal(t, "2", s.property(t, instance, "DelaySeconds"), instance.Name)
		assert.Equal(t, s.recorded.AWS.Stacks[instance.Status.Stack.Name].Resources, s.stack(instance).Resources, instance.Name)
		if slices.Contains(waiting, instance) {
			assert.Len(t, updates(s.env.WritesTo(instance)), 1, instance.Name)
		} else {
			assert.Empty(t, s.env.WritesTo(instance), instance.Name)
		}
	}
}

// updates leaves out the writes that only preview a change.
func updates(writes []string) []string {
	return slices.DeleteFunc(writes, func(action string) bool { return action != "UpdateStack" && action != "ExecuteChangeSet" })
}

func (s *site) testPlanIsApproved(t *testing.T) {
	e := s.in(t, recording.WaitingPlan)
	renamed := s.object(t, recording.WaitingPlan, "renamed")
	require.Equal(t, v1alpha1.ReasonAwaitingApproval, harness.Reason(renamed))
	e.Patch(queue, renamed.Name, fmt.Sprintf("metadata: {annotations: {%s: %s}}", v1alpha1.AnnotationApprove, renamed.Status.Plan.ID))
	e.WaitReady(queue, renamed.Name)
	assert.Equal(t, "new-name", s.property(t, renamed, "QueueName"))
	assert.Len(t, updates(s.env.WritesTo(renamed)), 1)
}

func (s *site) testRetainedStackIsAttached(t *testing.T) {
	e := s.in(t, recording.Retained)
	dependency := s.object(t, recording.Retained, "dead-letters")
	require.NotEmpty(t, dependency.Annotations[v1alpha1.AnnotationRetainedFor])
	require.NotEmpty(t, s.recorded.Kubernetes.Deleted)
	for _, deleted := range s.recorded.Kubernetes.Deleted {
		before := asResource(t, deleted)
		manifest := harness.Object(before.Namespace, before.Kind, before.Name)
		manifest.Object["spec"] = deleted.Object["spec"]
		require.NoError(t, e.User.Client.Create(t.Context(), manifest))
		after := e.WaitReady(before.Kind, before.Name)
		assert.Equal(t, before.Status.Stack.ID, after.Status.Stack.ID)
		assert.Subset(t, after.Status.Outputs, before.Status.Outputs)
		assert.Empty(t, s.env.WritesTo(before))
		s.objects = append(s.objects, before)
	}
	e.Wait(queue, dependency.Name, "no longer marked as retained", func(now *v1alpha1.Resource) bool {
		return now.Annotations[v1alpha1.AnnotationRetainedFor] == ""
	})
}

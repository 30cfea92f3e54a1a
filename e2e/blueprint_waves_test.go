package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

// teams are namespaces that each have the Service named main.
type teams []*harness.Env

func newTeams(e *harness.Env, n int, ring string) (all teams) {
	for range n {
		team := e.NewNamespace()
		team.PatchNamespace("metadata: {labels: {ring: " + ring + "}}")
		team.Create(serviceKind, "main", "")
		all = append(all, team)
	}
	// Instances take turns in this order.
	slices.SortFunc(all, func(a, b *harness.Env) int { return strings.Compare(a.Namespace, b.Namespace) })
	return all
}

func (all teams) stacks() (names []string) {
	for _, team := range all {
		names = append(names, team.StackName("Service", "main"))
	}
	return names
}

// updatedStacks names every stack that AWS has been asked to update, in the order of the first request.
func updatedStacks(e *harness.Env) (stacks []string) {
	for _, call := range e.Cloud.Sim.Calls() {
		if (call.Action == "UpdateStack" || call.Action == "ExecuteChangeSet") && !slices.Contains(stacks, call.Stack) {
			stacks = append(stacks, call.Stack)
		}
	}
	return stacks
}

// awaitServices waits until the Blueprint has a reason and these pending instances, and returns its status.
func awaitServices(e *harness.Env, reason, pending string) (status v1alpha1.BlueprintStatus) {
	e.Wait("Blueprint", "service", reason+" with "+pending, func(r *v1alpha1.Resource) bool {
		blueprint := e.Blueprint("service")
		status = blueprint.Status
		var counts []string
		for _, each := range status.Pending {
			counts = append(counts, fmt.Sprint(each.Count, " ", each.State))
		}
		return r.ResourceVersion == blueprint.ResourceVersion && harness.Reason(r) == reason && strings.Join(counts, ", ") == pending
	})
	return status
}

func TestRolloutInWavesToThirtyNamespaces(t *testing.T) {
	e := harness.New(t, harness.Options{
		Account: serviceAccountSpec, Proxy: true, Operator: harness.OperatorOptions{Kinds: "SQSQueue", NoPeriodicChecks: true},
	})
	sample := serviceDocuments(t)[0]
	blueprint := func(delay int) string {
		const line = "VisibilityTimeout: !Ref VisibilityTimeout\n"
		return strings.Replace(sample, line, fmt.Sprintf("%s          DelaySeconds: %d\n", line, delay), 1)
	}
	delayOf := func(team *harness.Env, name string) string {
		return team.Property("AWS::SQS::Queue", team.Get(serviceKind, name).Status.Outputs["queueUrl"], "DelaySeconds")
	}
	e.Apply(blueprint(1))
	e.Patch("Blueprint", "service", "spec: {rollout: {waves: [{matchLabels: {ring: canary}}, {matchLabels: {ring: early}}]}}")
	e.WaitReady("Blueprint", "service")
	canaries, early, rest := newTeams(e, 3, "canary"), newTeams(e, 7, "early"), newTeams(e, 20, "late")
	for _, team := range slices.Concat(canaries, early, rest) {
		team.WaitReady(serviceKind, "main")
	}
	e.WaitReason("Blueprint", "service", v1alpha1.ReasonAvailable, "30 of 30")
	first := e.Blueprint("service").Status.Revision

	failing, suspended := early[5], early[6]
	failing.Fail("Service", "main", cfntest.OnUpdate, "This team's own trouble")
	failing.Patch(serviceKind, "main", "spec: {properties: {visibilityTimeout: 31}}")
	failing.WaitReason(serviceKind, "main", v1alpha1.ReasonUpdateFailed)
	suspended.Patch(serviceKind, "main", "spec: {suspend: true}")
	suspended.WaitReason(serviceKind, "main", v1alpha1.ReasonSuspended)
	// Its retries come at any time.
	updated := func() []string {
		return slices.DeleteFunc(updatedStacks(e), func(stack string) bool { return failing.OwnsStack(stack) })
	}

	t.Log("The first wave fails, also for a new process")
	e.Inject(cfntest.Fault{Match: cfntest.Match{Type: "AWS::SNS::Topic"}, Fail: cfntest.OnCreate, Message: "No topics here"})
	e.Apply(strings.Replace(blueprint(2), "    Resources:\n", "    Resources:\n      Topic: {Type: 'AWS::SNS::Topic'}\n", 1))
	e.WaitReason("Blueprint", "service", v1alpha1.ReasonRolloutFailed, "0 of 30", "in wave 1 of 3", "No topics here")
	e.Restart()
	assert.Equal(t, v1alpha1.ReasonAvailable, harness.Reason(early[0].LookAgain(serviceKind, "main")))
	early[0].WaitCondition(serviceKind, "main", v1alpha1.ConditionUpdatePending, metav1.ConditionTrue, "in wave 2 of 3")
	status := e.Blueprint("service").Status
	assert.Equal(t, []v1alpha1.RevisionCount{{Revision: first, Count: 30}}, status.Running)
	assert.Equal(t, v1alpha1.WaveStatus{State: v1alpha1.WaveStopped, Instances: 3}, status.Waves[0])
	assert.Subset(t, canaries.stacks(), updated())
	assert.Regexp(t, `service +Service +False +RolloutFailed +30 +0 +[123] +1 +`+status.Revision, e.Kubectl("get", "blueprint", "service"))

	t.Log("The mended template gets no further than the first wave until all of that is Ready")
	hold := func(all teams) (release func()) {
		var releases []func()
		for _, stack := range all.stacks() {
			releases = append(releases, e.Cloud.Sim.Hold(cfntest.Match{Action: "UpdateStack", Stack: stack}))
		}
		return func() {
			for _, each := range releases {
				each()
			}
		}
	}
	releaseCanary, releaseEarly := hold(canaries[:1]), hold(early[:5])
	e.Apply(blueprint(3))
	mended := awaitServices(e, v1alpha1.ReasonRollingOut, "1 Updating, 27 WaitingForWave").Revision
	early[0].LookAgain(serviceKind, "main")
	assert.Subset(t, canaries.stacks(), updated())
	releaseCanary()
	e.Eventually("three updates in the second wave", func() bool { return len(updated()) >= 6 })

	t.Log("A pause lets those finish, and outlasts a crash")
	e.Patch("Blueprint", "service", "spec: {rollout: {paused: true}}")
	awaitServices(e, v1alpha1.ReasonRollingOut, "3 Updating, 24 Paused")
	e.Operator.Kill()
	releaseEarly()
	e.Restart()
	status = awaitServices(e, v1alpha1.ReasonRolloutPaused, "24 Paused")
	assert.Equal(t, []v1alpha1.RevisionCount{{Revision: first, Count: 24}, {Revision: mended, Count: 6}}, status.Running)
	assert.Equal(t, []v1alpha1.WaveStatus{
		{State: v1alpha1.WaveDone, Instances: 3, Updated: 3}, {State: v1alpha1.WaveStopped, Instances: 7, Updated: 3},
		{State: v1alpha1.WaveWaiting, Instances: 20},
	}, status.Waves)
	rest[0].CreateReady(serviceKind, "second", "")
	assert.Equal(t, "1", delayOf(rest[0], "second"), "a new instance gets the stable revision")
	rest[0].Remove(serviceKind, "second")
	early[3].WaitCondition(serviceKind, "main", v1alpha1.ConditionUpdatePending, metav1.ConditionTrue, "the rollout is paused")
	shown, err := e.Cairn("status", "Blueprint/service", "--exit-code")
	require.NoError(t, err, shown)
	assert.Regexp(t, `RolloutPaused.*\n.*6 of 30 .*\n.*`+early[3].Namespace+`/Service/main +Available.*\n.*the rollout is paused`, shown)
	assert.ElementsMatch(t, slices.Concat(canaries, early[:3]).stacks(), updated())

	t.Log("A namespace moves to the first wave")
	moved := rest[19]
	moved.PatchNamespace("metadata: {labels: {ring: canary}}")
	e.WaitReason("Blueprint", "service", v1alpha1.ReasonRolloutPaused, "in wave 1 of 3")

	t.Log("It finishes past the team that was already failing, and the one that is suspended")
	writes := e.CountRequests(harness.Requests{Verbs: "update patch", Resource: "blueprints/status"})
	e.Patch("Blueprint", "service", "spec: {rollout: {paused: false}}")
	status = awaitServices(e, v1alpha1.ReasonAvailable, "1 AlreadyFailing, 1 Suspended")
	assert.Equal(t, []v1alpha1.RevisionCount{{Revision: mended, Count: 28}, {Revision: first, Count: 2}}, status.Running)
	assert.Equal(t, mended, status.StableRevision)
	assert.LessOrEqual(t, writes.Matched(), 2*24, "writes to the Blueprint for 24 instances")
	order := updated()
	require.Len(t, order, 28)
	assert.ElementsMatch(t, canaries.stacks(), order[:3])
	assert.Equal(t, moved.StackName("Service", "main"), order[6])
	assert.ElementsMatch(t, early[3:5].stacks(), order[7:9])
	assert.ElementsMatch(t, rest[:19].stacks(), order[9:])
	for _, team := range slices.Concat(canaries, early[:5], rest) {
		assert.Equal(t, "3", delayOf(team, "main"))
	}
}
